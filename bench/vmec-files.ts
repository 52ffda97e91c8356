// Solves VMEC input files and sets the results beside two other programs': VMEC++ on the same input (see
// design-peer.ts), and booz_xform on the wout file that we write.
// Usage: npx tsx bench/vmec-files.ts [--peer COMMAND] [--python PYTHON_WITH_BOOZ_XFORM] input.NAME...
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { readText } from "../src/core/input/text.ts";
import type { Equilibrium, EquilibriumInput } from "../src/design/equilibrium/types.ts";
import { evaluateWithEquilibrium } from "../src/design/evaluation/evaluate.ts";
import { boozerSpectrum } from "../src/design/metrics/boozer.ts";
import { iotaAt } from "../src/design/metrics/field.ts";
import { largestMode } from "../src/design/metrics/fourier.ts";
import { plasmaSize } from "../src/design/metrics/size.ts";
import { parseIndata } from "../src/design/vmec/indata.ts";
import { encodeWout } from "../src/design/vmec/wout-write.ts";
import { type PeerResult, runPeer } from "./design-peer.ts";

const BOOZ_XFORM = `
import json, sys, booz_xform
b = booz_xform.Booz_xform()
b.verbose = 0
b.read_wout(sys.argv[1])
b.mboz, b.nboz, *b.compute_surfs = map(int, sys.argv[2:])
b.run()
print(json.dumps(b.bmnc_b.T.tolist()))
`;

const { values: flags, positionals: files } = parseArgs({
  allowPositionals: true,
  options: { peer: { type: "string" }, python: { type: "string" } },
});

function compareWithPeer(command: string, input: EquilibriumInput, equilibrium: Equilibrium): void {
  const peer: PeerResult & { aspect?: number; volume?: number } = runPeer(command, input);
  const { aspectRatio, volume } = plasmaSize(equilibrium);
  const pairs = {
    "aspect ratio": [aspectRatio, peer.aspect],
    volume: [volume, peer.volume],
    "edge transform": [iotaAt(equilibrium, "edge"), peer.iotaf?.at(-1)],
  };
  for (const [name, [ours = Number.NaN, theirs = Number.NaN]] of Object.entries(pairs)) {
    console.log(`  ${name}: ${ours.toFixed(6)}, relative difference ${Math.abs(ours / theirs - 1).toExponential(1)}`);
  }
}

function compareWithBoozXform(python: string, wout: Buffer, equilibrium: Equilibrium): void {
  const folder = mkdtempSync(join(tmpdir(), "assayer-bench-"));
  try {
    const file = join(folder, "wout_bench.nc");
    writeFileSync(file, wout);
    const surfaces = [0, equilibrium.ns >> 1, equilibrium.ns - 2];
    const ours = surfaces.map((h) => boozerSpectrum(equilibrium, h));
    const { m, n } = largestMode(ours[0].modes);
    const output = execFileSync(python, ["-c", BOOZ_XFORM, file, ...[m + 1, n, ...surfaces].map(String)]);
    const theirs: number[][] = JSON.parse(output.toString());
    const errors = ours.flatMap(({ coefficients }, k) =>
      Array.from(coefficients, (value, mode) => Math.abs((value - theirs[k][mode]) / theirs[k][0])),
    );
    console.log(
      `  booz_xform: ${errors.length} coefficients, largest difference ${Math.max(...errors).toExponential(1)} B₀₀`,
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}

for (const file of files) {
  const { input } = parseIndata(readText(file));
  const { evaluation, equilibrium } = evaluateWithEquilibrium({ input });
  console.log(`${basename(file)}: ${evaluation.status === "solved" ? "solved" : evaluation.reasons[0].message}`);
  if (evaluation.status !== "solved" || !equilibrium) continue;
  if (flags.peer) compareWithPeer(flags.peer, input, equilibrium);
  if (flags.python) compareWithBoozXform(flags.python, encodeWout(equilibrium, evaluation.solver), equilibrium);
}
