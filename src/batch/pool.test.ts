import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { scratchFile } from "../testing/scratch.ts";
import { TaskFailure, WorkerPool } from "./pool.ts";

const WORKER = `
  import { threadId } from "node:worker_threads";
  export default function run(task) {
    if (task === "throw") throw new Error("no good");
    if (task === "exit") process.exit(1);
    if (task === "hang") Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    if (task.meet) {
      Atomics.add(task.meet, 0, 1);
      while (Atomics.load(task.meet, 0) < 2);
      return threadId;
    }
    return task * 2;
  }`;

function openPool(options) {
  const pool = new WorkerPool(pathToFileURL(scratchFile("worker.mjs", WORKER)), options);
  onTestFinished(() => pool.close());
  return pool;
}

const outcomes = (pool, tasks) => Promise.all(tasks.map((task) => pool.run(task).catch((error) => error)));

test("tasks run side by side", async () => {
  const meet = new Int32Array(new SharedArrayBuffer(4));
  const [first, second] = await outcomes(openPool({ workers: 2 }), [{ meet }, { meet }]);
  expect(first).not.toBe(second);
});

test("a task that throws or ends its thread fails alone", async () => {
  expect(await outcomes(openPool({ workers: 2 }), [1, "throw", 2, "exit", "exit", 3, 4])).toMatchObject([
    2,
    { code: "worker-failed", message: expect.stringContaining("no good") },
    4,
    { code: "worker-failed" },
    { code: "worker-failed" },
    6,
    8,
  ]);
});

test("a task that hangs is ended, and the wait behind it does not count against the next", async () => {
  const results = await outcomes(openPool({ workers: 1, timeLimitMs: 4000 }), ["hang", 5]);
  expect(results).toMatchObject([{ code: "time-limit" }, 10]);
});

test("closing fails what is left", async () => {
  const pool = openPool({ workers: 1 });
  await pool.run(1);
  const results = outcomes(pool, ["hang", 1]);
  await pool.close();
  expect(await results).toEqual([expect.any(TaskFailure), expect.any(TaskFailure)]);
});
