import { expect, test } from "vitest";
import { type Circumstances, verdictOf } from "./action.ts";

/** Commands, one a line, under the decision that each must get. `↵` stands for a newline within one. */
export type VerdictTable = Partial<Record<"accept" | "reject" | "quarantine", string>>;

export function commandsIn(lines: string): string[] {
  return (lines.match(/\S.*/g) ?? []).map((line) => line.replaceAll("↵", "\n"));
}

/** Declares one test for each command. */
export function testVerdicts(table: VerdictTable, circumstances?: Circumstances): void {
  for (const [decision, lines] of Object.entries(table)) {
    for (const command of commandsIn(lines)) {
      test(`${decision}: ${command}`, () => {
        const verdict = verdictOf(command, circumstances);
        const reasons = verdict.reasons.map(({ code, message }) => `${code}: ${message}`).join("; ");
        expect(verdict.decision, reasons).toBe(decision);
        expect(reasons).not.toContain("internal-error");
      });
    }
  }
}
