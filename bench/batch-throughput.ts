// How a batch scales: throughput with one worker and with two, and peak memory at two lengths. Needs idle cores.
// Usage: npx tsx bench/batch-throughput.ts [DESIGNS]
import { spawnSync } from "node:child_process";
import { Random } from "../src/numeric/random.ts";
import { CLI } from "../src/testing/cli.ts";

const designs = Number(process.argv[2] ?? 200);
const REPORT_MEMORY = `
  import { isMainThread } from "node:worker_threads";
  if (isMainThread) process.on("exit", () => console.error("peak " + process.resourceUsage().maxRSS));`;

function run(count: number, workers: number): { perSecond: number; peakMb: number } {
  const random = new Random("batch");
  const lines = Array.from({ length: count }, () => {
    const [aspect_ratio, elongation] = [random.uniform(3.2, 3.8), random.uniform(1.2, 1.8)];
    const [rotational_transform, triangularity_scale] = [random.uniform(1.2, 1.5), random.uniform(0.4, 0.55)];
    return JSON.stringify({ params: { aspect_ratio, elongation, rotational_transform, triangularity_scale } });
  });
  const hook = ["--import", `data:text/javascript,${encodeURIComponent(REPORT_MEMORY)}`];
  const args = ["design", "check", "--batch", "-", "--json", "--no-cache", "--workers", String(workers)];
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, [...hook, CLI, ...args], {
    input: lines.join("\n"),
    encoding: "utf8",
    maxBuffer: 2 ** 30,
  });
  const seconds = (performance.now() - start) / 1000;
  if (status !== 0 || stdout.match(/"max_elongation"/g)?.length !== count) throw new Error(`not all solved: ${stderr}`);
  const result = { perSecond: count / seconds, peakMb: Number(/peak (\d+)/.exec(stderr)?.[1]) / 1024 };
  console.log(
    `${count} designs, ${workers} worker(s): ${result.perSecond.toFixed(2)} a second, ${result.peakMb.toFixed(0)} MB`,
  );
  return result;
}

const short = run(Math.round(designs / 10), 2);
const [one, two] = [run(designs, 1), run(designs, 2)];
console.log(`two workers against one: ${(two.perSecond / one.perSecond).toFixed(2)} times the throughput`);
console.log(`ten times as long: ${(two.peakMb / short.peakMb).toFixed(2)} times the memory`);
