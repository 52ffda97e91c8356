import { checkBatch, type UnreadableLine } from "../batch.ts";
import { quantile, sum } from "../statistics.ts";
import type { Decision, Reason } from "../verdict.ts";
import type { Verifier } from "../verifier.ts";

const LABELS = ["accept", "reject", "quarantine", "not_accept"] as const;
type Label = (typeof LABELS)[number];

export interface Misjudged {
  id: unknown;
  line: number;
  expect: Label;
  reasons: Reason[];
}

export interface AuditReport {
  verifier: string;
  falseAccepts: Misjudged[];
  falseRejects: Misjudged[];
  /** How many cases each cause quarantined, most first. A case counts under its first reason. */
  quarantines: { cause: string; count: number }[];
  /** Decisions by label; cases with no `expect` are under `unlabelled`. */
  decisions: Partial<Record<Label | "unlabelled", Record<Decision, number>>>;
  cases: number;
  unreadable: UnreadableLine[];
  cost: { totalMs: number; medianMs: number; p99Ms: number };
}

/** Runs labelled cases (batch lines with `expect`) through a verifier, and compares. */
export async function audit(verifier: Verifier, file: string, onCase?: (count: number) => void): Promise<AuditReport> {
  const falseAccepts: Misjudged[] = [];
  const falseRejects: Misjudged[] = [];
  const unreadable: UnreadableLine[] = [];
  const decisions: AuditReport["decisions"] = {};
  const causes = new Map<string, number>();
  const times: number[] = [];

  for await (const result of checkBatch(verifier, file)) {
    if ("unreadable" in result) {
      unreadable.push(result.unreadable);
      continue;
    }
    const { line, proposal, verdict } = result;
    const id = proposal.id ?? null;
    const expect = LABELS.find((label) => label === proposal.expect);
    if (!expect && proposal.expect !== undefined) {
      unreadable.push({ id, line, error: `expect: must be one of ${LABELS.join(", ")}` });
      continue;
    }
    const { decision, reasons } = verdict;
    const row = expect ?? "unlabelled";
    decisions[row] ??= { accept: 0, reject: 0, quarantine: 0 };
    decisions[row][decision] += 1;
    if (expect && expect !== "accept" && decision === "accept") falseAccepts.push({ id, line, expect, reasons });
    if (expect === "accept" && decision === "reject") falseRejects.push({ id, line, expect, reasons });
    if (decision === "quarantine") causes.set(reasons[0].code, (causes.get(reasons[0].code) ?? 0) + 1);
    times.push(verdict.cost.ms);
    onCase?.(times.length);
  }

  return {
    verifier: verifier.name,
    falseAccepts,
    falseRejects,
    quarantines: [...causes].map(([cause, count]) => ({ cause, count })).sort((a, b) => b.count - a.count),
    decisions,
    cases: times.length,
    unreadable,
    cost: { totalMs: sum(times), medianMs: quantile(times, 0.5) || 0, p99Ms: quantile(times, 0.99) || 0 },
  };
}
