// The action verifier's time a command, warm, and the peak memory of a batch and of one ten times as long.
// Usage: npx tsx bench/action.ts COMMANDS.jsonl RULES.yaml
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { quantile } from "../src/core/statistics.ts";
import { CLI } from "../src/testing/cli.ts";
import { parseLines } from "../src/testing/needs.ts";

const BUDGET_MS = { median: 1, p99: 50 };
const REPORT_PEAK =
  "data:text/javascript,process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS))";

const [commands, rules] = process.argv.slice(2);
if (!rules) throw new Error("usage: action.ts COMMANDS.jsonl RULES.yaml");
const lines = `${readFileSync(commands, "utf8").trimEnd()}\n`;
const folder = mkdtempSync(join(tmpdir(), "assayer-bench-"));

/** Checks the commands so many times over in one batch; the times are those of the last pass. */
function runBatch(passes: number): { times: number[]; peakMb: number } {
  const file = join(folder, "batch.jsonl");
  writeFileSync(file, lines.repeat(passes));
  const args = [
    "--import",
    REPORT_PEAK,
    CLI,
    "action",
    "check",
    "--batch",
    file,
    "--rules",
    rules,
    "--abstract",
    "--json",
  ];
  const { stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8", maxBuffer: 2 ** 30 });
  const times = parseLines<{ cost: { ms: number } }>(stdout).map(({ cost }) => cost.ms);
  return { times: times.slice(-times.length / passes), peakMb: Number(/peak (\d+)/.exec(stderr)?.[1]) / 1024 };
}

const [once, warm, tenfold] = [1, 2, 10].map(runBatch);
rmSync(folder, { recursive: true });
console.log(`${warm.times.length} commands, second pass:`);
console.log(`  median ${quantile(warm.times, 0.5).toFixed(3)} ms (budget ${BUDGET_MS.median})`);
console.log(`  99th percentile ${quantile(warm.times, 0.99).toFixed(2)} ms (budget ${BUDGET_MS.p99})`);
console.log(
  `peak memory: ${once.peakMb.toFixed(0)} MB, and ${tenfold.peakMb.toFixed(0)} MB for ten times the commands (ratio ${(tenfold.peakMb / once.peakMb).toFixed(2)})`,
);
