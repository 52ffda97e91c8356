// Our CPU time against a peer's, case by case in one run. Ours includes validation and metrics, and has no cache.
// Usage: npx tsx bench/design-speed.ts --peer COMMAND [--preset NAME] [--every N] CASES.jsonl
import { parseArgs } from "node:util";
import { quantile } from "../src/core/statistics.ts";
import { formatTable } from "../src/core/terminal.ts";
import { evaluate } from "../src/design/evaluation/evaluate.ts";
import { presetInput } from "../src/design/presets.ts";
import { type Case, cpuSeconds, readCases, worstMiss } from "./design-cases.ts";
import { runPeer } from "./design-peer.ts";

interface Timing {
  family: string;
  ours: number;
  theirs: number;
  /** The largest error against the recorded metrics, as a share of its tolerance. */
  error: number;
}

const { values: flags, positionals: files } = parseArgs({
  allowPositionals: true,
  options: { peer: { type: "string" }, preset: { type: "string" }, every: { type: "string", default: "1" } },
});

function time(recorded: Case, peer: string): Timing | undefined {
  const { id, boundary, preset } = recorded;
  const start = cpuSeconds();
  const evaluation = evaluate({ boundary, preset });
  const ours = cpuSeconds() - start;
  if (evaluation.status !== "solved") throw new Error(`${id}: ${evaluation.reasons[0].message}`);
  const { converged, cpuSeconds: theirs } = runPeer(peer, presetInput(boundary, preset));
  console.error(
    `${id}: ${ours.toFixed(2)} s against ${theirs.toFixed(2)} s${converged ? "" : ", left out: it failed"}`,
  );
  if (!converged) return undefined;
  return { family: id.replace(/-[^-]*$/, ""), ours, theirs, error: worstMiss(recorded, evaluation.metrics).share };
}

function summary(name: string, timings: Timing[]): string[] {
  const ours = timings.reduce((sum, timing) => sum + timing.ours, 0);
  const theirs = timings.reduce((sum, timing) => sum + timing.theirs, 0);
  const ratios = timings.map((timing) => timing.theirs / timing.ours);
  const figures = [ours, theirs, theirs / ours, quantile(ratios, 0.5), Math.min(...ratios)];
  const error = Math.max(...timings.map((timing) => timing.error));
  return [name, `${timings.length}`, ...figures.map((figure) => figure.toFixed(1)), error.toFixed(2)];
}

const { peer } = flags;
if (peer === undefined || files.length === 0) throw new Error("give --peer COMMAND and a file of cases");
const timings = files
  .flatMap(readCases)
  .filter(({ converged, preset }) => converged && preset === (flags.preset ?? preset))
  .filter((_, index) => index % Number(flags.every) === 0)
  .flatMap((recorded) => time(recorded, peer) ?? []);
const families = [...new Set(timings.map(({ family }) => family))];
const rows = families.map((name) =>
  summary(
    name,
    timings.filter(({ family }) => family === name),
  ),
);
const header = ["cases", "count", "ours, s", "peer, s", "ratio", "median", "least", "worst error/tolerance"];
console.log(formatTable([header, ...rows, summary("all", timings)]).join("\n"));
