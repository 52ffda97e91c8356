import { isKnown, type Text } from "../text/text.ts";
import { type Builtin, type Call, inert, parseFlags, refuse } from "./builtins/builtin.ts";
import { CONTROL_BUILTINS } from "./builtins/control.ts";
import { DECLARATION_BUILTINS } from "./builtins/declarations.ts";
import { FOLDER_BUILTINS } from "./builtins/folders.ts";
import { OPTION_BUILTINS } from "./builtins/options.ts";
import { PRINTING_BUILTINS } from "./builtins/printing.ts";
import { READING_BUILTINS } from "./builtins/reading.ts";
import { needsBash, nested, originOf } from "./context.ts";
import { mapStates, type Outcome, success } from "./outcome.ts";
import { runProgram } from "./program-call.ts";
import type { Definition, State } from "./state.ts";
import { store } from "./variables.ts";

type Setting = Omit<Call, "name" | "args">;

const command: Builtin = (call) => {
  const { flags, operands, unknown } = parseFlags(call.args, "pvV");
  if (flags.has("v") || flags.has("V")) return inert(call);
  if (unknown !== undefined) return refuse(call, unknown);
  return operands.length === 0 ? success(call.state) : runBuiltinOrProgram(operands, deeper(call));
};

const builtin: Builtin = (call) => {
  const [name = ":"] = call.args;
  needsBash(call.context, "builtin");
  return isKnown(name) && BUILTINS.has(name)
    ? runBuiltinOrProgram([name, ...call.args.slice(1)], deeper(call))
    : refuse(call, name);
};

const exec: Builtin = (call) => {
  const { operands, unknown } = parseFlags(call.args, "");
  if (unknown !== undefined) return refuse(call, unknown);
  if (operands.length === 0) return success(call.state);
  return runProgram(operands, call.site, call.state, call.context).map((outcome) => ({
    ...outcome,
    jump: { kind: "exit" },
  }));
};

function deeper(call: Call): Setting {
  return { ...call, context: nested(call.context) };
}

const BUILTINS: ReadonlyMap<string, Builtin> = new Map(
  Object.entries({
    ...CONTROL_BUILTINS,
    ...DECLARATION_BUILTINS,
    ...FOLDER_BUILTINS,
    ...OPTION_BUILTINS,
    ...PRINTING_BUILTINS,
    ...READING_BUILTINS,
    command,
    builtin,
    exec,
  }),
);

export function isBuiltin(name: Text): boolean {
  return isKnown(name) && BUILTINS.has(name);
}

/** Runs expanded words as a function, a builtin or a program, in that order. */
export function dispatch(words: readonly Text[], setting: Setting): Outcome[] {
  const [name, ...args] = words;
  const definition = isKnown(name) ? setting.state.functions.get(name) : undefined;
  return definition ? callFunction(definition, args, setting) : runBuiltinOrProgram(words, setting);
}

function runBuiltinOrProgram(words: readonly Text[], setting: Setting): Outcome[] {
  const [name, ...args] = words;
  const { site, state, context } = setting;
  const run = isKnown(name) ? BUILTINS.get(name) : undefined;
  if (!run || !isKnown(name)) return runProgram(words, site, state, context);
  context.session.trace.commands.push({ words, origin: originOf(name, site, state, context) });
  const outcomes = run({ ...setting, name, args });
  // Asked for help, most builtins do nothing else.
  return args[0] === "--help" ? [...outcomes, ...inert({ ...setting, name, args })] : outcomes;
}

function callFunction({ node, source }: Definition, args: readonly Text[], { state, context }: Setting): Outcome[] {
  const entered: State = { ...state, args: [state.args[0], ...args], frames: [...state.frames, new Map()] };
  const outcomes = context.session.interpreter.runNode(
    node.body,
    entered,
    nested(context, { source, loopDepth: 0, repeats: true }),
  );
  const left = mapStates(outcomes, (inner) => {
    let outer: State = { ...inner, args: state.args, frames: inner.frames.slice(0, -1) };
    for (const [name, shadowed] of inner.frames[inner.frames.length - 1]) outer = store(outer, name, shadowed, context);
    return outer;
  });
  return left.map((outcome) => (outcome.jump?.kind === "return" ? { ...outcome, jump: undefined } : outcome));
}
