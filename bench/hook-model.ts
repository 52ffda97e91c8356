// A scripted model on loopback that speaks just enough of three vendors' streaming APIs to make tool calls.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface Step {
  tool: string;
  /** Text is the input of a free-form tool. */
  input: object | string;
}

export interface ScriptedModel {
  url: string;
  /** The last request that offered tools, which holds every tool result so far. */
  transcript(): string;
  close(): void;
}

type Event = Record<string, unknown>;

function anthropic(step: Step | undefined, id: string): Event[] {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const block = step ? { type: "tool_use", id, name: step.tool, input: {} } : { type: "text", text: "" };
  const delta = step
    ? { type: "input_json_delta", partial_json: JSON.stringify(step.input) }
    : { type: "text_delta", text: "done" };
  return [
    { type: "message_start", message: { id, type: "message", role: "assistant", model: "m", content: [], usage } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: step ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function openAiItem(step: Step | undefined, id: string): Event {
  if (!step) return { type: "message", role: "assistant", content: [{ type: "output_text", text: "done" }] };
  return typeof step.input === "string"
    ? { type: "custom_tool_call", call_id: id, name: step.tool, input: step.input }
    : { type: "function_call", call_id: id, name: step.tool, arguments: JSON.stringify(step.input) };
}

function openAi(step: Step | undefined, id: string): Event[] {
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item: openAiItem(step, id) },
    { type: "response.completed", response: { id } },
  ];
}

function google(step: Step | undefined): Event[] {
  const part = step ? { functionCall: { name: step.tool, args: step.input } } : { text: "done" };
  return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
}

const DIALECTS = [
  { path: /\/messages(\?|$)/, events: anthropic },
  { path: /\/responses$/, events: openAi },
  { path: /:streamGenerateContent/, events: google },
];

export async function startModel(steps: readonly Step[]): Promise<ScriptedModel> {
  let transcript = "";
  let count = 0;
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const dialect = DIALECTS.find(({ path }) => path.test(request.url ?? ""));
    if (!dialect || request.method !== "POST") return void response.writeHead(404).end("{}");
    // A host also asks for titles and summaries, with no tools on offer.
    const isTurn = body.includes(`"${steps[0].tool}"`);
    if (isTurn) transcript = body;
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of dialect.events(isTurn ? steps[count++] : undefined, `call_${count}`))
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    transcript: () => transcript,
    close: () => void server.close().closeAllConnections(),
  };
}
