// What becomes of the cases that VMEC++ gave up on, and whether those that we solve hold up at a higher resolution.
// Usage: npx tsx bench/design-recovery.ts CASES.jsonl...
import { formatTable } from "../src/core/terminal.ts";
import { evaluate } from "../src/design/evaluation/evaluate.ts";
import type { Evaluation } from "../src/design/evaluation/types.ts";
import { presetInput } from "../src/design/presets.ts";
import { readCases } from "./design-cases.ts";

const EXTRA_MODES = 2;

function describe(evaluation: Evaluation): string {
  if (evaluation.status !== "solved") return evaluation.reasons[0].code;
  const { edge_rotational_transform_over_n_field_periods: iota, max_elongation: elongation } = evaluation.metrics;
  return `ι/nfp ${iota.toFixed(4)}, elongation ${elongation.toFixed(3)}${evaluation.solver.recovered ? ", recovered" : ""}`;
}

const counts = new Map<string, number>();
const rows = [["case", "its preset", "from_boundary_resolution", `the same with ${EXTRA_MODES} more modes`]];
for (const { id, boundary, preset, converged } of process.argv.slice(2).flatMap(readCases)) {
  if (converged) continue;
  const evaluation = evaluate({ boundary, preset });
  const outcome = evaluation.status === "solved" ? "solved" : `${evaluation.status}: ${evaluation.reasons[0].code}`;
  counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
  if (evaluation.status !== "solved") continue;
  const input = presetInput(boundary, "from_boundary_resolution");
  const richer = { ...input, mpol: input.mpol + EXTRA_MODES, ntor: input.ntor + EXTRA_MODES };
  rows.push([id, ...[evaluation, evaluate({ input }), evaluate({ input: richer })].map(describe)]);
}
for (const [outcome, count] of counts) console.log(`${count} ${outcome}`);
console.log(formatTable(rows).join("\n"));
