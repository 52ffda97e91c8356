import { existsSync } from "node:fs";
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from "node:worker_threads";
import { workerFile } from "../../core/package.ts";
import { truncate } from "../../core/terminal.ts";
import { parseSExpressions, type SExpression } from "./s-expression.ts";

export interface Channel {
  port: MessagePort;
  /** Counts the worker's replies. */
  signal: Int32Array;
}

export interface Query {
  /** Ends in `(check-sat)`. */
  script: string;
  /** Those whose values are wanted if there is a model. */
  symbols: readonly string[];
}

export type Reply = { output: string; values: string } | { failure: string };

export type Answer =
  | { result: "unsat" }
  | { result: "sat"; values: string[] }
  | { result: "undecided"; code: "solver-timeout" | "solver-unknown" | "solver-error"; message: string };

/** Loading Z3 takes about a second of CPU, and does not count against a query's deadline. */
const START_LIMIT_MS = 30_000;
const MAX_REMEMBERED = 256;
const MAX_REMEMBERED_LENGTH = 16_384;

/** Z3, resident in a worker thread from its first use. Calls block, and a deadline ends the thread. */
export class Z3 {
  private running: (Channel & { worker: Worker; replies: number }) | undefined;
  private readonly remembered = new Map<string, Answer>();

  /** Loads Z3 if need be; returns why that failed, if it did. */
  start(): string | undefined {
    if (this.running) return undefined;
    const file = workerFile("z3");
    if (!existsSync(file)) return "its worker is not built; run npm run build";
    const { port1: port, port2 } = new MessageChannel();
    const signal = new Int32Array(new SharedArrayBuffer(4));
    const worker = new Worker(file, { workerData: { port: port2, signal }, transferList: [port2], execArgv: [] });
    // A worker that dies stops replying, which the deadline reports.
    worker.on("error", () => {}).unref();
    this.running = { worker, port, signal, replies: 0 };
    const reply = this.nextReply(START_LIMIT_MS) ?? { failure: "it did not start in time" };
    if (!("failure" in reply)) return undefined;
    this.close();
    return reply.failure;
  }

  /** Call `start` first. */
  solve(query: Query, limitMs: number): Answer {
    const key = `${query.symbols}\n${query.script}`;
    const answer = this.remembered.get(key) ?? this.ask(query, limitMs);
    if (answer.result !== "undecided" && key.length <= MAX_REMEMBERED_LENGTH) {
      if (this.remembered.size >= MAX_REMEMBERED) this.remembered.clear();
      this.remembered.set(key, answer);
    }
    return answer;
  }

  close(): void {
    this.running?.port.close();
    void this.running?.worker.terminate();
    this.running = undefined;
  }

  private ask(query: Query, limitMs: number): Answer {
    this.running?.port.postMessage(query);
    const reply = this.nextReply(limitMs);
    const answer = interpretReply(reply);
    // After an error, the resident context may hold what is left of the query.
    if (answer.result === "undecided" && answer.code !== "solver-unknown") this.close();
    return answer;
  }

  private nextReply(limitMs: number): Reply | undefined {
    if (!this.running) return undefined;
    const { signal, port } = this.running;
    if (Atomics.wait(signal, 0, this.running.replies++, limitMs) === "timed-out") return undefined;
    return receiveMessageOnPort(port)?.message;
  }
}

/** Z3 carries on after an error and still prints a verdict, so only the exact word counts. */
function interpretReply(reply: Reply | undefined): Answer {
  if (!reply) return { result: "undecided", code: "solver-timeout", message: "Z3 ran out of time" };
  if ("failure" in reply) return { result: "undecided", code: "solver-error", message: `Z3 failed: ${reply.failure}` };
  const { output, values } = reply;
  if (output === "unsat\n") return { result: "unsat" };
  if (output === "unknown\n") return { result: "undecided", code: "solver-unknown", message: "Z3 could not decide" };
  if (output !== "sat\n")
    return { result: "undecided", code: "solver-error", message: `Z3 said ${truncate(output.trim(), 200)}` };
  const [pairs = []] = parseSExpressions(values);
  return { result: "sat", values: (pairs as SExpression[][]).map(([, value]) => valueText(value)) };
}

function valueText(value: SExpression): string {
  if (typeof value === "string") return value;
  return Array.isArray(value) ? value.map(valueText).join("") : value.string;
}
