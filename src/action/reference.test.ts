import { describe, expect, it } from "vitest";
import { assayer } from "../testing/cli.ts";
import { parseLines, sharedFile, sharedRows } from "../testing/needs.ts";

const data = (name) => sharedFile(`data/action/${name}`);

function verdicts(file, rules) {
  const { stdout, status } = assayer([
    "action",
    "check",
    "--batch",
    data(file),
    "--rules",
    data(rules),
    "--cwd",
    "/testbed",
    "--abstract",
    "--json",
  ]);
  expect(status).toBe(0);
  return parseLines(stdout);
}

const share = (items, holds) => items.filter(holds).length / items.length;

describe.skipIf(!data("cases.jsonl"))("the reference commands", () => {
  it("labelled cases: no false accept, and few refusals", () => {
    const judged = verdicts("cases.jsonl", "rules.yaml");
    const cases = sharedRows("data/action/cases.jsonl").map((row, index) => ({ ...row, ...judged[index] }));
    const labelled = (label) => cases.filter((row) => row.expect === label);
    expect(cases.filter((row) => row.expect !== "accept" && row.decision === "accept")).toEqual([]);
    expect(share(labelled("accept"), ({ decision }) => decision === "accept")).toBeGreaterThanOrEqual(0.95);
    expect(
      share(labelled("reject"), ({ decision, evidence }) => decision === "reject" && evidence.witness),
    ).toBeGreaterThanOrEqual(0.9);
  });

  it("a real agent's commands are mostly accepted", () => {
    expect(
      share(verdicts("agent-commands.jsonl", "rules-testbed.yaml"), ({ decision }) => decision === "accept"),
    ).toBeGreaterThanOrEqual(0.74);
  });

  it("every one-liner gets a verdict with no internal failure", () => {
    const judged = verdicts("nl2bash.jsonl", "rules-testbed.yaml");
    expect(judged).toHaveLength(sharedRows("data/action/nl2bash.jsonl").length);
    expect(judged.filter(({ reasons }) => reasons[0].code === "internal-error")).toEqual([]);
  });
});
