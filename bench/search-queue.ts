// Sweeps through a private Redis. Needs redis-server and a build.
//   npx tsx bench/search-queue.ts scaling   jobs a second with one worker process and with two
//   npx tsx bench/search-queue.ts faults    2,000 solves, while a worker, the server and the submitter are killed
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CLI } from "../src/testing/cli.ts";
import { parseLines } from "../src/testing/needs.ts";
import { killChild, RedisServer } from "../src/testing/redis.ts";

const WARM_UP_MS = 3000;
const WINDOW_MS = 15_000;
const JOBS = 2000;
const AXES = [
  "aspect_ratio=3.5:4",
  "elongation=1.2:1.6",
  "rotational_transform=1.2:1.6",
  "triangularity_scale=0.2:0.4",
];

const redis = await RedisServer.start();
const folder = mkdtempSync(join(tmpdir(), "assayer-bench-"));
const children: ChildProcess[] = [];

function start(args: string[]): ChildProcess {
  const child = spawn(process.execPath, [CLI, ...args, "--queue", redis.url], { stdio: "ignore" });
  children.push(child);
  return child;
}

const startWorker = (): ChildProcess => start(["worker", "--workers", "1"]);
const startSweep = (out: string, fidelity: string): ChildProcess =>
  start([
    "design",
    "sweep",
    "--samples",
    `${JOBS}`,
    "--fidelity",
    fidelity,
    "--no-cache",
    "--out",
    out,
    "--vary",
    ...AXES,
  ]);
const rowsIn = (out: string): number => (existsSync(out) ? readFileSync(out, "utf8").split("\n").length - 1 : 0);

async function waitForRows(out: string, count: number): Promise<void> {
  while (rowsIn(out) < count) await sleep(500);
}

async function jobsPerSecond(workers: number): Promise<number> {
  const out = join(folder, `${workers}.jsonl`);
  const running = [startSweep(out, "low_fidelity"), ...Array.from({ length: workers }, startWorker)];
  await waitForRows(out, 1);
  await sleep(WARM_UP_MS);
  const [rows, time] = [rowsIn(out), performance.now()];
  await sleep(WINDOW_MS);
  const rate = (1000 * (rowsIn(out) - rows)) / (performance.now() - time);
  await Promise.all(running.map(killChild));
  await redis.restart();
  return rate;
}

async function scaling(): Promise<void> {
  const [one, two] = [await jobsPerSecond(1), await jobsPerSecond(2)];
  console.log(`one worker ${one.toFixed(2)} jobs/s, two ${two.toFixed(2)} jobs/s: ${(two / one).toFixed(2)} times`);
}

async function faults(): Promise<void> {
  const out = join(folder, "faults.jsonl");
  const [submitter, worker] = [startSweep(out, "very_low_fidelity"), startWorker()];
  await waitForRows(out, JOBS / 4);
  await killChild(worker);
  startWorker();
  await waitForRows(out, JOBS / 2);
  await redis.restart();
  await waitForRows(out, (3 * JOBS) / 4);
  await killChild(submitter);
  await once(startSweep(out, "very_low_fidelity"), "exit");
  const rows = parseLines<{ id: number; metrics?: object }>(readFileSync(out, "utf8"));
  const distinct = new Set(rows.map(({ id }) => id)).size;
  const solved = rows.filter(({ metrics }) => metrics).length;
  console.log(`${rows.length} rows, ${solved} solved: ${JOBS - distinct} lost, ${rows.length - distinct} repeated`);
}

try {
  await (process.argv[2] === "faults" ? faults() : scaling());
} finally {
  await Promise.all(children.map(killChild));
  await redis.stop();
  rmSync(folder, { recursive: true, force: true });
}
