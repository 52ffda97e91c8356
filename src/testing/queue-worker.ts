// A worker process for tests of the queue. It squares numbers, and dies on a negative one.
import { setTimeout as sleep } from "node:timers/promises";
import { consumeQueue } from "../batch/queue/consumer.ts";

const WORK_MS = 30;

async function square(value: number): Promise<number> {
  await sleep(value < 0 ? WORK_MS / 2 : WORK_MS);
  if (value < 0) process.kill(process.pid, "SIGKILL");
  return value * value;
}

await consumeQueue(process.argv[2], "test", square, { concurrency: 3, leaseMs: 1000 });
