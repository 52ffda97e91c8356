import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { packageFile } from "../../core/package.ts";
import { systemProgram } from "../../testing/needs.ts";
import { killChild, RedisServer, until } from "../../testing/redis.ts";
import { TaskFailure } from "../pool.ts";
import { describeServer } from "./connection.ts";
import { consumeQueue } from "./consumer.ts";
import { QueueSubmitter } from "./submitter.ts";

const numbers = (count) => Array.from({ length: count }, (_, index) => index);

async function startRedis(options?) {
  const redis = await RedisServer.start(options);
  onTestFinished(() => redis.stop());
  return redis;
}

async function openSubmitter(url, notices = []) {
  const submitter = await QueueSubmitter.open(url, "test", (notice) => notices.push(notice));
  onTestFinished(() => submitter.close());
  return submitter;
}

async function serve(url, run) {
  const consumer = await consumeQueue(url, "test", run, { concurrency: 2, leaseMs: 2000 });
  onTestFinished(() => consumer.close());
}

it("names a server without its password, and refuses other URLs", () => {
  expect(describeServer("rediss://user:secret@127.0.0.1:6380/2")).toBe("rediss://127.0.0.1:6380/2");
  for (const url of ["", "localhost:6379", "http://127.0.0.1", "redis://", "redis://127.0.0.1/queue"]) {
    expect(() => describeServer(url)).toThrow(/must be a URL/);
  }
});

describe.skipIf(!systemProgram("redis-server"))("on a real server", () => {
  it("says why it cannot connect", async () => {
    const redis = await startRedis({ password: "right" });
    await expect(openSubmitter(redis.url.replace("//", "//:mistaken@"))).rejects.toThrow(/WRONGPASS/);
    await expect(openSubmitter(redis.url)).rejects.toThrow(/NOAUTH/);
    await redis.kill();
    await expect(openSubmitter(redis.url)).rejects.toThrow(/cannot use the queue at .*ECONNREFUSED/);
  });

  it("waits for a worker, runs equal tasks once, and keeps no failure", async () => {
    const { url } = await startRedis();
    const notices = [];
    const submitter = await openSubmitter(url, notices);
    const twins = Promise.all([submitter.run(3), submitter.run(3)]);
    await until(() => notices.some((notice) => notice.includes("waiting for a worker")));
    const seen = [];
    await serve(url, async (value) => {
      seen.push(value);
      if (seen.length === 2) throw new TaskFailure("time-limit", "too slow");
      return value * value;
    });
    expect(await twins).toEqual([9, 9]);
    await expect(submitter.run(4)).rejects.toMatchObject({ code: "time-limit", message: "too slow" });
    expect(await submitter.run(4)).toBe(16);
    expect(seen).toEqual([3, 4, 4]);
  });

  it.each([true, false])("outlives a restart of the server (persistent: %s)", async (persistent) => {
    const redis = await startRedis({ persistent });
    const submitter = await openSubmitter(redis.url);
    let started = 0;
    await serve(redis.url, async (value) => {
      started += 1;
      return sleep(20, value * value);
    });
    const results = Promise.all(numbers(60).map((value) => submitter.run(value)));
    await until(() => started >= 10);
    await redis.restart();
    expect(await results).toEqual(numbers(60).map((value) => value * value));
  });

  it("stops serving when the server goes while the last job is being finished", async () => {
    const redis = await startRedis();
    const submitter = await openSubmitter(redis.url);
    let finish = null;
    const hold = () =>
      new Promise((resolve) => {
        finish = resolve;
      });
    const consumer = await consumeQueue(redis.url, "test", hold, { concurrency: 1, leaseMs: 2000 });
    submitter.run(1).catch(() => {});
    await until(() => finish !== null);
    const closed = consumer.close();
    await redis.kill();
    finish(1);
    await expect(closed).resolves.toBeUndefined();
  });

  it("blames only the job that kills its workers", async () => {
    const { url } = await startRedis();
    const submitter = await openSubmitter(url);
    const script = packageFile("src", "testing", "queue-worker.ts");
    let worker = null;
    let isOver = false;
    const supervise = () => {
      worker = spawn(process.execPath, ["--import", "tsx", script, url], { stdio: "inherit" });
      worker.once("exit", () => isOver || supervise());
    };
    supervise();
    onTestFinished(() => {
      isOver = true;
      return killChild(worker);
    });
    const results = await Promise.all([1, -1, 2, 3, 4].map((value) => submitter.run(value).catch((error) => error)));
    expect(results).toMatchObject([
      1,
      { code: "worker-failed", message: expect.stringContaining("2 workers died") },
      4,
      9,
      16,
    ]);
  });
});
