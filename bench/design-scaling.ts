// How the cost of an iteration and the memory of a solve grow with the number of surfaces.
// Usage: npx tsx bench/design-scaling.ts
import { execFileSync } from "node:child_process";
import { formatTable } from "../src/core/terminal.ts";
import { boundaryFromKnobs } from "../src/design/boundary/knobs.ts";
import { Descent } from "../src/design/equilibrium/descent.ts";
import { Problem } from "../src/design/equilibrium/problem.ts";
import { solveEquilibrium } from "../src/design/equilibrium/solve.ts";
import { presetInput } from "../src/design/presets.ts";
import { cpuSeconds } from "./design-cases.ts";

const USUAL_SURFACES = 99;
const STEPS = 100;
const MEGABYTE = 2 ** 20;
const knobs = { aspect_ratio: 6, elongation: 1.4, rotational_transform: 0.8, triangularity_scale: 0.2 };
const input = presetInput(boundaryFromKnobs(knobs), "high_fidelity");

function peakMegabytes(): number {
  return process.resourceUsage().maxRSS / 1024;
}

/** Steps in double precision, the only one that the finest meshes use. */
function stepAt(ns: number): { ms: number; megabytes: number } {
  const problem = new Problem(input, {});
  problem.startOverPrecisely();
  const engine = problem.engine(ns);
  problem.improveAxis(engine.mesh);
  const cold = problem.coldGuess(engine.mesh);
  const descent = new Descent(problem, engine, cold, cold);
  descent.run(STEPS, () => false);
  const start = cpuSeconds();
  descent.run(2 * STEPS, () => false);
  const ms = (1000 * (cpuSeconds() - start)) / STEPS;
  return { ms, megabytes: (engine.buffers.state.buffer.byteLength + cold.byteLength) / MEGABYTE };
}

/** A whole solve, in a process that has done nothing else. */
function solveAt(ns: number): { seconds: number; idle: number; peak: number } {
  const output = execFileSync(process.execPath, [...process.execArgv, process.argv[1], `${ns}`], { encoding: "utf8" });
  return JSON.parse(output);
}

if (process.argv.length > 2) {
  const ns = Number(process.argv[2]);
  const last = input.stages[input.stages.length - 1];
  const coarse = input.stages.map(({ ns }) => ({ ...input.stages[0], ns })).filter((stage) => stage.ns < ns);
  const [idle, start] = [peakMegabytes(), cpuSeconds()];
  const outcome = solveEquilibrium({ ...input, stages: [...coarse, { ...last, ns }] });
  if (!outcome.converged) throw new Error(outcome.message);
  console.log(JSON.stringify({ seconds: cpuSeconds() - start, idle, peak: peakMegabytes() }));
} else {
  const rows = [USUAL_SURFACES, 10 * USUAL_SURFACES].map((ns) => {
    const { ms, megabytes } = stepAt(ns);
    const { seconds, idle, peak } = solveAt(ns);
    return [`${ns}`, ...[ms, (1000 * ms) / ns, megabytes, seconds, idle, peak].map((figure) => figure.toFixed(1))];
  });
  const header = ["ns", "ms a step", "µs a surface", "arrays, MB", "solve, s", "before, MB", "peak, MB"];
  console.log(formatTable([header, ...rows]).join("\n"));
}
