// Talks to another solver: a command that reads VMEC++'s JSON input on stdin and prints a PeerResult as JSON.
import { spawnSync } from "node:child_process";
import type { EquilibriumInput, ModeTable, Profile } from "../src/design/equilibrium/types.ts";

export interface PeerResult {
  converged: boolean;
  /** Of the solve alone, without starting the program. */
  cpuSeconds: number;
  /** The transform on the full mesh, as in a wout file. */
  iotaf?: number[];
}

const MAX_OUTPUT_BYTES = 2 ** 30;

function coefficientsOf(profile: Profile): readonly number[] {
  if (profile.kind !== "power-series") throw new Error("the peer is given power series only");
  return profile.coefficients;
}

export function peerInput(input: EquilibriumInput): Record<string, unknown> {
  const { nfp, mpol, ntor, stages, drive, pressure } = input;
  const modesOf = (table: ModeTable) =>
    table
      .flatMap((row, m) => row.map((value, column) => ({ m, n: column - (row.length - 1) / 2, value })))
      .filter(({ m, n, value }) => value !== 0 && m < mpol && Math.abs(n) <= ntor);
  const padded = (values: readonly number[] = []) => Array.from({ length: ntor + 1 }, (_, n) => values[n] ?? 0);
  return {
    nfp,
    mpol,
    ntor,
    ntheta: input.nTheta ?? 0,
    nzeta: input.nZeta ?? 0,
    ns_array: stages.map((stage) => stage.ns),
    ftol_array: stages.map((stage) => stage.ftol),
    niter_array: stages.map((stage) => stage.maxIterations),
    delt: input.delt,
    tcon0: input.tcon0,
    phiedge: input.phiEdge,
    am: coefficientsOf(pressure.profile),
    pres_scale: pressure.scale,
    ...(drive.kind === "iota"
      ? { ncurr: 0, ai: coefficientsOf(drive.profile) }
      : { ncurr: 1, ac: coefficientsOf(drive.profile), curtor: drive.total }),
    raxis_c: padded(input.axis?.rCos),
    zaxis_s: padded(input.axis?.zSin),
    rbc: modesOf(input.rCos),
    zbs: modesOf(input.zSin),
  };
}

export function runPeer(command: string, input: EquilibriumInput): PeerResult {
  const { stdout, stderr } = spawnSync(command, {
    shell: true,
    input: JSON.stringify(peerInput(input)),
    encoding: "utf8",
    env: { ...process.env, OMP_NUM_THREADS: "1" },
    maxBuffer: MAX_OUTPUT_BYTES,
  });
  const line = stdout.split("\n").findLast((text) => text.startsWith("{"));
  if (line === undefined) throw new Error(`the peer printed no JSON: ${stderr}`);
  return JSON.parse(line);
}
