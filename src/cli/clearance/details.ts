import type { ClearanceEvidence } from "../../clearance/verifier/verify.ts";
import type { Verdict } from "../../core/verdict.ts";

const DIGITS = 6;

export function describeEvidence({ decision, evidence }: Verdict<ClearanceEvidence>): string[] {
  const { margin, margin_lower_bound: lower, margin_upper_bound: upper, runs, samples, tightest, witness } = evidence;
  const short = (value: number): number => Number(value.toPrecision(DIGITS));
  const lines: string[] = [];
  if (decision === "accept" && lower !== undefined) {
    const where = tightest ? `, tightest in run ${tightest.run} at t = ${tightest.t}` : "";
    lines.push(`clearance at least ${short(lower)} against a margin of ${margin}${where}`);
  }
  if (witness && upper !== undefined) {
    lines.push(`the reading ${witness.reading} at (${witness.position.join(", ")}) leaves at most ${short(upper)}`);
  }
  if (runs !== undefined) lines.push(`rechecked ${samples} samples in ${runs} ${runs === 1 ? "run" : "runs"}`);
  const named = Object.entries(evidence.trace_id ?? {}).filter(([, value]) => value !== null);
  if (named.length > 0) lines.push(`for ${named.map(([name, value]) => `${name} ${value}`).join(", ")}`);
  return lines;
}
