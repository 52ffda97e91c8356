import type { Pipeline } from "unbash";
import { EMPTY_STREAM, type Stream, streamKey, UNKNOWN_STREAM } from "../text/stream.ts";
import { type Context, Input, needsBash, nested } from "./context.ts";
import { either, forked, type Outcome, printing, success } from "./outcome.ts";
import type { State } from "./state.ts";

const MAX_ALTERNATIVES = 4;

export function runPipeline(node: Pipeline, state: State, context: Context): Outcome[] {
  const { prefixes, commands, operators } = node;
  if (prefixes.some(({ type }) => type === "Time") || operators.includes("|&")) needsBash(context, "time or |&");
  const negations = prefixes.filter(({ type }) => type === "Negation").length;
  const inner = negations > 0 ? { ...context, isCondition: true } : context;
  const outcomes =
    commands.length > 1
      ? runStages(node, state, inner)
      : commands.length === 1
        ? context.session.interpreter.runNode(commands[0], state, inner)
        : success(state);
  if (negations === 0) return outcomes;
  // What `!` does to the status of a jump, or when repeated, varies, so allow both.
  return outcomes.flatMap((outcome) => {
    const negated = { ...outcome, succeeded: !outcome.succeeded };
    return outcome.jump || negations > 1 ? [outcome, negated] : negated;
  });
}

/** Each stage runs in a subshell, at the same time as the others, on each thing that the one before may print. */
function runStages({ commands, operators }: Pipeline, state: State, context: Context): Outcome[] {
  const subshell = { ...forked(state), output: EMPTY_STREAM };
  let inputs = [context.stdin];
  for (const [index, command] of commands.entries()) {
    const isCaptured = index < commands.length - 1 || context.isCaptured;
    const outcomes = inputs.flatMap((stdin) =>
      context.session.interpreter.runNode(
        command,
        subshell,
        nested(context, { stdin, isCaptured, isUnordered: true, loopDepth: 0 }),
      ),
    );
    const outputs = operators[index] === "|&" ? [UNKNOWN_STREAM] : distinctOutputs(outcomes);
    inputs = outputs.map((output) => new Input(output));
  }
  return inputs.flatMap(({ stream }) => either(printing(state, stream, context)));
}

function distinctOutputs(outcomes: readonly Outcome[]): Stream[] {
  const outputs = [...new Set(outcomes.map(({ state }) => state.output))];
  const distinct =
    outputs.length > 1 ? [...new Map(outputs.map((output) => [streamKey(output), output])).values()] : outputs;
  return distinct.length === 0 || distinct.length > MAX_ALTERNATIVES ? [UNKNOWN_STREAM] : distinct;
}
