import type { Observation } from "../episode/observation.ts";
import type { Action, ActionSpace } from "../spaces/space.ts";
import type { Agent } from "./agent.ts";

export interface Message {
  role: "system" | "user" | "assistant";
  content: string;
}

const INSTRUCTIONS =
  "You design a stellarator, one action a turn. End each reply with one JSON action. " +
  'Besides a run, there are {"intent":"restore_best"} and {"intent":"submit"}.';
/** Only the end of a reply is searched for its action, and kept in the conversation. */
const MAX_REPLY_LENGTH = 20_000;

/** An agent that is told the task, then sees each result before it chooses its next action. */
export function talkingAgent(
  name: string,
  reply: (messages: Message[], observation: Observation) => Promise<string>,
): Agent {
  return {
    name,
    start(_task, space) {
      const messages: Message[] = [];
      let complaint = "";
      return async (observation) => {
        if (messages.length === 0)
          messages.push({ role: "system", content: `${INSTRUCTIONS}\n${observation.target_spec}` });
        messages.push({ role: "user", content: complaint + observation.diagnostics_text });
        const content = (await reply(messages, observation)).slice(-MAX_REPLY_LENGTH);
        messages.push({ role: "assistant", content });
        const action = actionIn(content, space);
        complaint = action ? "" : "Your reply held no valid JSON action, which cost 1.\n";
        return action;
      };
    },
  };
}

/** The last JSON object with an `intent`, if it is valid: an earlier one is a thought that the reply went past. */
export function actionIn(reply: string, space: ActionSpace): Action | undefined {
  let last: unknown;
  for (let start = reply.indexOf("{"); start >= 0; start = reply.indexOf("{", start + 1)) {
    const text = balancedFrom(reply, start);
    if (!text?.includes('"intent"')) continue;
    try {
      const value = JSON.parse(text);
      if (!("intent" in value)) continue;
      last = value;
      start += text.length - 1;
    } catch {
      // Braces in prose.
    }
  }
  return space.schema.safeParse(last).data;
}

function balancedFrom(text: string, start: number): string | undefined {
  let depth = 0;
  let isInString = false;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === '"') isInString = !isInString;
    else if (isInString) at += Number(character === "\\");
    else if (character === "{") depth += 1;
    else if (character === "}" && --depth === 0) return text.slice(start, at + 1);
  }
  return undefined;
}
