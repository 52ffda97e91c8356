import { z } from "zod";
import type { LabEnvironment, StepResult } from "../environment.ts";
import { parseRequest } from "../invalid-request.ts";
import type { Action } from "../spaces/space.ts";
import { RESET_OPTIONS } from "../tasks/options.ts";

export interface Tool {
  name: string;
  description: string;
  input: z.ZodType;
  call(input: object): Promise<StepResult>;
}

/** An MCP tool result. OpenEnv's clients read `data`. */
export interface ToolResult {
  content: { type: "text"; text: string }[];
  structuredContent: StepResult;
  data: StepResult;
  isError: false;
}

/**
 * The actions as tools. Where a trainer owns the episode, the agent gets no tool to restart it:
 * it could explore for free and then replay its best plan.
 */
export function toolsOf(environment: LabEnvironment, mayRestart: boolean): Tool[] {
  const { space } = environment;
  const reasoning = z.string().optional().describe("Why, for the log.");
  const action = (intent: Action["intent"], description: string, fields: z.ZodRawShape = {}): Tool => ({
    name: intent,
    description,
    input: z.strictObject({ ...fields, reasoning }),
    call: (input) => environment.step({ ...input, intent }),
  });
  const tools = [
    action("run", `${space.usage} Solves the new design at low fidelity, and costs 1.`, space.fields),
    action("restore_best", "Goes back to the best design of this episode, and costs 1."),
    action("submit", "Ends the episode and scores the current design. Submit before the budget reaches 0."),
    {
      name: "observe",
      description: "Shows the task and the current design, free of charge.",
      input: z.strictObject({}),
      call: () => environment.observe(),
    },
  ];
  const restart: Tool = {
    name: "new_episode",
    description: "Abandons this episode and starts another.",
    input: RESET_OPTIONS,
    call: (input) => environment.reset(input),
  };
  return mayRestart ? [...tools, restart] : tools;
}

export function listTools(tools: Tool[]): object[] {
  return tools.map(({ name, description, input }) => ({
    name,
    description,
    inputSchema: z.toJSONSchema(input, { io: "input" }),
  }));
}

export async function callTool(tool: Tool, input: unknown): Promise<ToolResult> {
  const result = await tool.call(parseRequest(tool.input, input ?? {}) as object);
  const { target_spec, diagnostics_text } = result.observation;
  const text = result.reward === null ? `${target_spec}\n\n${diagnostics_text}` : diagnostics_text;
  return { content: [{ type: "text", text }], structuredContent: result, data: result, isError: false };
}
