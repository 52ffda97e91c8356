import { isKnown, isMany, many, mayStartWith, type Text } from "../../text/text.ts";
import { needsBash } from "../context.ts";
import { either, failure, success } from "../outcome.ts";
import type { State } from "../state.ts";
import { anyElement } from "../variables.ts";
import { type Builtin, inert, parseFlags, refuse } from "./builtin.ts";

const OPTION_LETTERS: Record<string, string> = {
  e: "errexit",
  f: "noglob",
  u: "nounset",
  x: "xtrace",
  v: "verbose",
  C: "noclobber",
  E: "errtrace",
  h: "hashall",
  a: "allexport",
};
/** Each of these only ends the shell early, prints more, or makes more steps fail. */
const HARMLESS_OPTIONS = new Set([
  "nounset",
  "xtrace",
  "verbose",
  "noclobber",
  "errtrace",
  "hashall",
  "allexport",
  "pipefail",
]);

function withOption(state: State, option: Text | undefined, isOn: boolean): State | undefined {
  if (option === "errexit") return { ...state, exitsOnError: isOn };
  if (option === "noglob") return { ...state, expandsGlobs: !isOn };
  return typeof option === "string" && HARMLESS_OPTIONS.has(option) ? state : undefined;
}

const set: Builtin = (call) => {
  const { args, context } = call;
  if (args.length === 0) return inert(call);
  let { state } = call;
  for (let index = 0; index < args.length; index++) {
    const arg = args[index];
    const isOperand = !mayStartWith(arg, "-") && !mayStartWith(arg, "+");
    if (isMany(arg) && args.slice(index).some((later) => mayStartWith(later, "-") || mayStartWith(later, "+")))
      return refuse(call, arg);
    if (arg === "--" || isOperand) {
      const replaced = { ...state, args: [state.args[0], ...args.slice(isOperand ? index : index + 1)] };
      // With no word at all, `set` leaves the parameters alone.
      return isOperand && isMany(arg) ? [...success(replaced), ...success(state)] : success(replaced);
    }
    if (!isKnown(arg) || arg.length < 2) return refuse(call, arg);
    for (const letter of arg.slice(1)) {
      const option = letter === "o" ? args[++index] : OPTION_LETTERS[letter];
      if (option === "pipefail" || option === "errtrace") needsBash(context, `set -o ${option}`);
      const changed = withOption(state, option, arg.startsWith("-"));
      if (!changed) return refuse(call, letter === "o" ? (option ?? arg) : arg);
      state = changed;
    }
  }
  return success(state);
};

const shopt: Builtin = (call) => {
  needsBash(call.context, "shopt");
  const { flags, operands, unknown } = parseFlags(call.args, "supq");
  const changes = flags.has("s") || flags.has("u");
  const other = unknown ?? (changes ? operands.find((option) => option !== "inherit_errexit") : undefined);
  return other === undefined ? inert(call) : refuse(call, other);
};

const shift: Builtin = (call) => {
  const { args, state } = call;
  const [zero, ...parameters] = state.args;
  const [count = "1"] = args;
  if (args.length > 1 || !isKnown(count) || !/^\d+$/.test(count) || parameters.some(isMany)) {
    return either({ ...state, args: [zero, many(anyElement(parameters, "$@"))] });
  }
  return Number(count) > parameters.length
    ? failure(state)
    : success({ ...state, args: [zero, ...parameters.slice(Number(count))] });
};

export const OPTION_BUILTINS: Record<string, Builtin> = { set, shopt, shift };
