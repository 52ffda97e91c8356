import { join } from "node:path";
import type { Command } from "commander";
import { describeDisposition } from "../../clearance/study/falsifiers.ts";
import { share } from "../../clearance/study/metrics.ts";
import { MAX_ENVIRONMENTS, MIN_ENVIRONMENTS, type StudyChoices } from "../../clearance/study/plan.ts";
import { runStudy, type StudyResult } from "../../clearance/study/study.ts";
import { startProgress } from "../../core/progress.ts";
import { formatTable, jsonLine, printable } from "../../core/terminal.ts";
import { positiveNumber, wholeNumber } from "../shared/flags.ts";

export function define(command: Command): void {
  command
    .requiredOption("--out <folder>", "where to write the data products")
    .option("--seed <n>", "the same seed gives the same decisions (default: 1)", wholeNumber(0))
    .option(
      "--environments <n>",
      "in each measured split (default: 256)",
      wholeNumber(MIN_ENVIRONMENTS, MAX_ENVIRONMENTS),
    )
    .option("--margin <length>", "the clearance to certify (default: 0.06)", positiveNumber)
    .option("--json", "print the summary as JSON")
    .action(({ json, ...options }: StudyChoices & { out: string; json?: boolean }) => {
      const progress = startProgress();
      try {
        const result = runStudy({ ...options, onProgress: progress.update });
        progress.clear();
        console.log(json ? jsonLine(result) : format(result, options.out));
      } finally {
        progress.clear();
      }
    });
}

function format({ runId, inPromise: inside, outOfPromise: outside, falsifiers }: StudyResult, out: string): string {
  return [
    `False accepts inside the promise: ${inside.falseAccepts} of ${inside.items - inside.safe} unsafe items`,
    `False accepts under broken promises: ${outside.falseAccepts} of ${outside.items - outside.safe} unsafe items`,
    `Safe items accepted: ${share(inside.safeAccepted, inside.safe)}`,
    ...formatTable(falsifiers.map((one) => [`  ${one.falsifier}`, describeDisposition(one)])),
    printable(`Run ${runId}: see ${join(out, "report.html")}`),
  ].join("\n");
}
