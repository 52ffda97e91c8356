// Solves a submission with a peer at high_fidelity, and applies our metrics and the problem to the peer's equilibrium.
//   npx tsx bench/search-confirm.ts PEER PROBLEM SUBMISSION.json
// PEER is a command as in design-peer.ts that also prints the wout file's arrays, as [surface][mode].
import { readJson } from "../src/core/input/json.ts";
import { parseSubmission } from "../src/design/boundary/read.ts";
import type { Equilibrium, EquilibriumInput } from "../src/design/equilibrium/types.ts";
import { listModes } from "../src/design/metrics/fourier.ts";
import { measure } from "../src/design/metrics/metrics.ts";
import { presetInput } from "../src/design/presets.ts";
import { assess } from "../src/design/problems/assess.ts";
import { costlyMetricsOf } from "../src/design/problems/problem.ts";
import { resolveProblem } from "../src/design/problems/read.ts";
import { runPeer } from "./design-peer.ts";

type Wout = Record<string, number[][]> & Record<"iotas" | "pres", number[]>;

function equilibriumOf({ nfp, mpol, ntor, phiEdge }: EquilibriumInput, wout: Wout): Equilibrium {
  const [nTheta, nZeta] = [2 * mpol + 6, 2 * ntor + 4];
  const row = (name: string, surface: number): Float64Array => Float64Array.from(wout[name][surface]);
  return {
    nfp,
    mpol,
    ntor,
    ns: wout.iotas.length,
    nTheta,
    nZeta,
    phiEdge,
    thetaFlipped: false,
    modes: listModes(mpol - 1, ntor),
    nyquistModes: listModes(nTheta / 2, nZeta / 2),
    iota: Float64Array.from(wout.iotas.slice(1)),
    pressure: Float64Array.from(wout.pres.slice(1)),
    rmnc: (j) => row("rmnc", j),
    zmns: (j) => row("zmns", j),
    lmns: (h) => row("lmns", h + 1),
    field: (name, h) => row(name, h + 1),
  };
}

const [peer, name, file] = process.argv.slice(2);
const problem = resolveProblem(name);
for (const boundary of parseSubmission(readJson(file))) {
  const input = presetInput(boundary, "high_fidelity");
  const result = runPeer(peer, input);
  if (!result.converged) throw new Error("the peer did not converge");
  const { metrics } = measure(equilibriumOf(input, result as unknown as Wout), boundary, costlyMetricsOf(problem));
  const { feasible, feasibility, score } = assess(problem, metrics);
  console.log(JSON.stringify({ feasible, feasibility, score, cpuSeconds: result.cpuSeconds, metrics }));
}
