import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { describeError, InputError } from "../../core/errors.ts";
import { MEBIBYTE } from "../../core/input/text.ts";
import { truncate } from "../../core/terminal.ts";
import type { Agent } from "./agent.ts";
import { talkingAgent } from "./conversation.ts";

const RETRY_DELAYS_MS = [500, 2000, 8000];
const MAX_QUOTED_LENGTH = 200;
const TOO_MANY_REQUESTS = 429;
const SERVER_ERROR = 500;

/** Runs a shell command each turn. It reads the conversation, whose last line is the observation as JSON. */
export function commandAgent(command: string, turnSeconds: number): Agent {
  return talkingAgent("command", (messages, observation) => {
    const transcript = messages.map(({ role, content }) => `[${role}]\n${content}`).join("\n\n");
    const { diagnostics_text: _text, target_spec: _task, ...numbers } = observation;
    return runCommand(command, `${transcript}\n\n${JSON.stringify(numbers)}\n`, turnSeconds);
  });
}

function runCommand(command: string, input: string, seconds: number): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = spawn(command, { shell: true, stdio: ["pipe", "pipe", "inherit"] });
    const fail = (cause: string): void => {
      clearTimeout(timer);
      child.kill("SIGKILL");
      child.stdout.destroy();
      reject(new InputError(`the agent's command ${cause}`));
    };
    const timer = setTimeout(() => fail(`gave no reply within ${seconds} s; see --turn-seconds`), seconds * 1000);
    let output = "";
    child.stdout.setEncoding("utf8").on("data", (text) => {
      output = (output + text).slice(-MEBIBYTE);
    });
    // A command need not read its input.
    child.stdin.on("error", () => {}).end(input);
    child.on("error", (error) => fail(`could not start: ${error.message}`));
    child.on("close", (status, signal) => {
      clearTimeout(timer);
      if (status === 0) resolve(output);
      else fail(`ended with ${signal ?? `status ${status}`}`);
    });
  });
}

export interface Endpoint {
  /** Such as `http://127.0.0.1:8080/v1`. */
  url: string;
  model: string;
  apiKey?: string;
  turnSeconds: number;
}

const COMPLETION = z.object({
  choices: z.array(z.object({ message: z.object({ content: z.string().nullish() }) })).min(1),
});

/** Asks an OpenAI-compatible chat endpoint each turn. */
export function endpointAgent(endpoint: Endpoint): Agent {
  const url = URL.canParse(endpoint.url) ? new URL(endpoint.url) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new InputError("--endpoint must start with http:// or https://");
  url.pathname = url.pathname.replace(/(\/chat\/completions)?\/*$/, "/chat/completions");
  return talkingAgent(endpoint.model, async (messages) => {
    const response = await post(url, JSON.stringify({ model: endpoint.model, messages }), endpoint);
    const completion = COMPLETION.safeParse(await response.json().catch(() => undefined));
    if (!completion.success) throw new InputError("the endpoint's answer is not a chat completion");
    return completion.data.choices[0].message.content ?? "";
  });
}

/** Waits out a busy or failing server a few times. */
async function post(url: URL, body: string, { apiKey, turnSeconds }: Endpoint): Promise<Response> {
  const headers = { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) };
  for (let attempt = 0; ; attempt++) {
    const signal = AbortSignal.timeout(Math.ceil(turnSeconds * 1000));
    const response = await fetch(url, { method: "POST", headers, body, signal }).catch((error) => {
      throw new InputError(`the endpoint gave no answer: ${describeError(error.cause ?? error)}`);
    });
    if (response.ok) return response;
    const { status } = response;
    const detail = truncate(await response.text(), MAX_QUOTED_LENGTH);
    const mayPass = status === TOO_MANY_REQUESTS || status >= SERVER_ERROR;
    if (!mayPass || attempt === RETRY_DELAYS_MS.length)
      throw new InputError(`the endpoint answered ${status}: ${detail}`);
    await sleep(RETRY_DELAYS_MS[attempt]);
  }
}
