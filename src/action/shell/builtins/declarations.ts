import { concat, dropPrefix, isMany, knownPrefix, many, mayStartWith, type Text, unknown } from "../../text/text.ts";
import { type Context, needsBash, unsupported } from "../context.ts";
import { either, failure, type Outcome, success } from "../outcome.ts";
import { type State, unknownVariable } from "../state.ts";
import { assign, isVariableName, lookUp, scalar, store, update } from "../variables.ts";
import { type Builtin, type Call, inert, parseFlags, refuse } from "./builtin.ts";

/** `name=value`, `name+=value`, `name=(…)` or `name+=(…)`. */
export function applyAssignment(
  state: State,
  name: string,
  value: Text | readonly Text[],
  appends: boolean,
  context: Context,
): State {
  if (appends || isList(value)) needsBash(context, appends ? "+=" : "an array");
  if (!isList(value))
    return assign(state, name, appends ? concat(scalar(name, state, context), value) : value, context);
  const before = appends ? lookUp(name, state, context) : { elements: [], isUnknown: false };
  const kept = before.isUnknown ? before.elements.map(many) : before.elements;
  context.session.spend(kept.length / 100);
  return update(state, name, { elements: [...kept, ...value], isArray: true }, context);
}

function isList(value: Text | readonly Text[]): value is readonly Text[] {
  return Array.isArray(value);
}

const DECLARATION_FLAGS: Record<string, string> = {
  export: "np",
  readonly: "ap",
  local: "arx",
  declare: "argxp",
  typeset: "argxp",
};

const declare: Builtin = (call) => {
  const { name: builtin, context } = call;
  const { flags, operands, unknown: badFlag } = parseFlags(call.args, DECLARATION_FLAGS[builtin]);
  if (builtin === "declare" || builtin === "typeset") needsBash(context, builtin);
  if (badFlag !== undefined) return refuse(call, badFlag);
  const isInFunction = call.state.frames.length > 0;
  if (flags.has("g") && isInFunction) return refuse(call, "-g");
  if (operands.length === 0 || (flags.has("p") && builtin !== "export" && builtin !== "readonly")) return inert(call);
  if (builtin === "local" && !isInFunction) return failure(call.state);

  let { state } = call;
  for (const operand of operands) {
    const [head, name, operator] = /^([A-Za-z_]\w*)(\+?=)?/.exec(knownPrefix(operand)) ?? [];
    if (head === undefined || isMany(operand) || (!operator && operand !== name)) return refuse(call, operand);
    if (isInFunction && builtin !== "export" && builtin !== "readonly")
      state = shadow(state, name, operator === "=", context);
    if (flags.has("a")) state = update(state, name, { isArray: true }, context);
    if (operator) {
      const value = call.arrays.get(name) ?? dropPrefix(operand, head.length);
      // For an array, `declare` parses a value in parentheses again, substitutions and all.
      if (!isList(value) && state.variables.get(name)?.isArray && mayStartWith(value, "("))
        return refuse(call, operand);
      state = applyAssignment(state, name, value, operator === "+=", context);
    }
    if (builtin === "export" || flags.has("x")) state = update(state, name, { isExported: !flags.has("n") }, context);
    if (builtin === "readonly" || flags.has("r")) state = update(state, name, { isReadOnly: true }, context);
  }
  return success(state);
};

/** Makes a variable local to the running function. */
function shadow(state: State, name: string, isAssigned: boolean, context: Context): State {
  const frame = state.frames[state.frames.length - 1];
  if (frame.has(name)) return state;
  const outer = state.variables.get(name);
  if (outer?.isReadOnly) unsupported(context, `shadowing the read-only variable ${name}`);
  const shadowed = { ...state, frames: [...state.frames.slice(0, -1), new Map([...frame, [name, outer]])] };
  // Until it is assigned, a local is unset in Bash, but may keep an outer value in dash or after `x=1 f`.
  const startsUnset = isAssigned || (context.dialect === "bash" && !outer?.isExported);
  const local = store(shadowed, name, startsUnset ? { elements: [] } : unknownVariable(name), context);
  return startsUnset && !isAssigned ? update(local, name, { elements: [] }, context) : local;
}

const unset: Builtin = (call) => {
  const { context } = call;
  const { flags, operands, unknown: badFlag } = parseFlags(call.args, "fv");
  const badName = badFlag ?? operands.find((name) => !isVariableName(name));
  if (badName !== undefined || flags.size > 1) return refuse(call, badName ?? "-fv");
  let { state } = call;
  for (const name of operands.filter(isVariableName)) {
    if (flags.has("f")) {
      state = { ...state, functions: new Map([...state.functions].filter(([other]) => other !== name)) };
    } else if (state.functions.has(name) || state.frames.slice(0, -1).some((frame) => frame.has(name))) {
      // This removes the function only if no such variable is set, or uncovers a variable from further out.
      return refuse(call, name);
    } else {
      state = update(state, name, { elements: [], isArray: false, isExported: false }, context);
    }
  }
  return success(state);
};

/** Gives each named variable a value that is not known. */
export function forget(call: Call, names: readonly Text[], asArray = false): Outcome[] {
  let { state } = call;
  for (const name of names) {
    if (!isVariableName(name)) return refuse(call, name);
    const value = unknown(`$${name}`);
    const isArray = asArray || state.variables.get(name)?.isArray;
    state = update(state, name, { elements: [isArray ? many(value) : value], isArray, isUnknown: true }, call.context);
  }
  return either(state);
}

const getopts: Builtin = (call) =>
  isMany(call.args[0] ?? "") ? refuse(call, call.args[0]) : forget(call, [call.args[1] ?? "", "OPTARG"]);

export const DECLARATION_BUILTINS: Record<string, Builtin> = {
  ...Object.fromEntries(Object.keys(DECLARATION_FLAGS).map((name) => [name, declare])),
  unset,
  getopts,
};
