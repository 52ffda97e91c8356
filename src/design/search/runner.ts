import { z } from "zod";
import { WorkerPool } from "../../batch/pool.ts";
import type { Consumer } from "../../batch/queue/consumer.ts";
import { packageVersion } from "../../core/package.ts";
import { SOLVER_VERSION } from "../equilibrium/types.ts";
import { METRICS_VERSION } from "../metrics/metrics.ts";
import type { Task, TaskInput, TaskName, TaskResult } from "./tasks.ts";

export interface RunnerOptions {
  /** Threads; the default is one a core. */
  workers?: number;
  /** The URL of a Redis or Valkey server. With it, tasks go to `assayer worker` processes. */
  queue?: string;
  /** Warnings, and news of the server. */
  onNotice?: (message: string) => void;
}

export const callback: z.ZodType = z.custom((value) => typeof value === "function", "must be a function");

/** Checks {@link RunnerOptions} that a program gives. */
export const RUNNER_OPTIONS = {
  workers: z.int().min(1).optional(),
  queue: z.string().optional(),
  onNotice: callback.optional(),
};

export interface Runner {
  /** Rejects with a `TaskFailure`, and nothing else. */
  run<Name extends TaskName>(name: Name, input: TaskInput<Name>): Promise<TaskResult<Name>>;
  close(): Promise<void>;
}

/** Every task keeps its own time limit. This one ends a thread that has hung. */
export const LONGEST_TASK_SECONDS = 3600;
const GRACE_SECONDS = 60;

/** Workers whose numbers would differ never see one another's jobs. */
function queueName(): string {
  return `design-${packageVersion()}-${SOLVER_VERSION}-${METRICS_VERSION}`;
}

function openPool(workers?: number): WorkerPool<Task, unknown> {
  return new WorkerPool("search", { workers, timeLimitMs: (LONGEST_TASK_SECONDS + GRACE_SECONDS) * 1000 });
}

export async function openRunner({ workers, queue, onNotice }: RunnerOptions): Promise<Runner> {
  const backend =
    queue === undefined
      ? openPool(workers)
      : await (await import("../../batch/queue/submitter.ts")).QueueSubmitter.open<Task, unknown>(
          queue,
          queueName(),
          onNotice,
        );
  return {
    run: (name, input) => backend.run({ name, input }) as never,
    close: () => backend.close(),
  };
}

export interface ServeOptions extends RunnerOptions {
  queue: string;
  leaseMs: number;
  onDone?: () => void;
}

/** Runs the queue's tasks on this machine's threads until it is closed. */
export async function serveTasks(options: ServeOptions): Promise<Consumer & { workers: number }> {
  const { consumeQueue } = await import("../../batch/queue/consumer.ts");
  const { queue, leaseMs, onNotice, onDone } = options;
  const pool = openPool(options.workers);
  const run = (task: Task): Promise<unknown> => pool.run(task).finally(onDone);
  const consumer = await consumeQueue(queue, queueName(), run, { concurrency: pool.workers, leaseMs, onNotice });
  return {
    workers: pool.workers,
    async close() {
      await consumer.close();
      await pool.close();
    },
  };
}
