import { availableParallelism } from "node:os";
import { Piscina } from "piscina";
import { describeError } from "../core/errors.ts";
import { workerFile } from "../core/package.ts";

export interface PoolOptions {
  /** The default is one a core. */
  workers?: number;
  /** A task that has run this long is ended, with its thread. Time spent waiting for a thread does not count. */
  timeLimitMs?: number;
}

/** A task that threw, outran its time limit or took its thread down. The pool goes on. */
export class TaskFailure extends Error {
  readonly code: "time-limit" | "worker-failed";

  constructor(code: TaskFailure["code"], message: string) {
    super(message);
    this.code = code;
  }
}

/** Past these, a runaway task loses its thread instead of the process. A small young generation keeps memory flat. */
const HEAP_LIMITS = { maxOldGenerationSizeMb: 2048, maxYoungGenerationSizeMb: 12 };
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Threads that run the default export of `NAME.worker.ts`, first come first served. They start when needed. */
export class WorkerPool<Task, Result> {
  readonly workers: number;
  private readonly timeLimitMs: number;
  private readonly threads: Piscina<Task, Result>;
  private readonly waiting: (() => void)[] = [];
  private running = 0;
  private isClosed = false;

  /** `worker` is the NAME of a built worker, or the URL of any module. */
  constructor(worker: string | URL, options: PoolOptions = {}) {
    this.workers = options.workers ?? availableParallelism();
    this.timeLimitMs = Math.min(options.timeLimitMs ?? LONGEST_TIMER_MS, LONGEST_TIMER_MS);
    this.threads = new Piscina({
      filename: worker instanceof URL ? worker.href : workerFile(worker),
      minThreads: 0,
      maxThreads: this.workers,
      // A thread that stays keeps its compiled code.
      idleTimeout: LONGEST_TIMER_MS,
      resourceLimits: HEAP_LIMITS,
      recordTiming: false,
    });
    // A thread that dies between tasks is replaced by the next one; no task is lost.
    this.threads.on("error", () => {});
  }

  /** Rejects with a {@link TaskFailure}, and nothing else. */
  async run(task: Task): Promise<Result> {
    await this.takeTurn();
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(), this.timeLimitMs);
    try {
      if (this.isClosed) throw new Error("the pool is closed");
      return await this.threads.run(task, { signal: limit.signal });
    } catch (error) {
      if (limit.signal.aborted) throw new TaskFailure("time-limit", `no result within ${this.timeLimitMs / 1000} s`);
      throw new TaskFailure("worker-failed", `the worker failed: ${describeError(error)}`);
    } finally {
      clearTimeout(timer);
      this.passTurn();
    }
  }

  /** Ends the threads. Tasks still under way fail. */
  async close(): Promise<void> {
    this.isClosed = true;
    await this.threads.destroy();
  }

  private async takeTurn(): Promise<void> {
    if (this.running < this.workers) this.running += 1;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
  }

  private passTurn(): void {
    const next = this.waiting.shift();
    if (next) next();
    else this.running -= 1;
  }
}
