import { truncate } from "../../../core/terminal.ts";
import { isKnown, isMany, join, mayBe, mayContain, show } from "../../text/text.ts";
import { evaluatesUnknown, needsBash, nested } from "../context.ts";
import { either, failure, type Jump, type Outcome, printingUnknown, success } from "../outcome.ts";
import { unknownVariable } from "../state.ts";
import { evaluateArithmetic } from "../words/arithmetic.ts";
import { type Builtin, type Call, inert, parseFlags, refuse } from "./builtin.ts";

function leave(call: Call, kind: "exit" | "return"): Outcome[] {
  const { args, state } = call;
  const [status] = args;
  const isPlain = args.length === 0 || (args.length === 1 && !isMany(status) && !mayBe(status, "--help"));
  const code = status !== undefined && isKnown(status) && /^\d{1,9}$/.test(status) ? Number(status) % 256 : undefined;
  const ends = code === undefined ? either(state) : [{ state, succeeded: code === 0 }];
  const jumps = ends.map((outcome) => ({ ...outcome, jump: { kind } }));
  // With a second argument, or `return` outside a function, Bash complains and carries on.
  const isSure = isPlain && (kind === "exit" || state.frames.length > 0);
  return isSure ? jumps : [...jumps, ...inert(call), { state, succeeded: false, jump: { kind: "abort" } }];
}

function leaveLoop(call: Call, kind: "break" | "continue"): Outcome[] {
  const { args, state, context } = call;
  const [count = "1"] = args;
  if (args.length > 1 || !isKnown(count) || !/^[1-9]\d{0,3}$/.test(count)) return refuse(call, count);
  const to = (levels: number): Outcome => ({ state, succeeded: true, jump: { kind, levels } satisfies Jump });
  if (Number(count) <= context.loopDepth) return [to(Number(count))];
  // Whether it reaches a loop outside the function or subshell depends on the shell.
  return [to(Number(count)), context.loopDepth > 0 ? to(context.loopDepth) : { state, succeeded: true }];
}

/** Quarantines text that is run but not known, unless `trust` names the command. */
function runsUnknown(call: Call, message: string): Outcome[] {
  const { name, args, state, context } = call;
  context.session.trace.gaps.push({ code: "opaque-code", message, words: [name, ...args] });
  context.stdin.spoil();
  const variables = new Map(
    [...state.variables].map(([variable, value]) => [variable, variable === "PWD" ? value : unknownVariable(variable)]),
  );
  return either({ ...printingUnknown(state, context), variables, inheritsEnvironment: false });
}

const evaluate: Builtin = (call) => {
  const { args, state, context } = call;
  const text = join(args, " ");
  if (!isKnown(text)) return runsUnknown(call, "eval runs text that is not known before the command runs");
  if (text.startsWith("-")) return refuse(call, text);
  return context.session.interpreter.runText(text, state, nested(context));
};

const source: Builtin = (call) =>
  runsUnknown(call, `${call.name} runs the contents of ${truncate(show(call.args[0] ?? ""), 60)}`);

const trap: Builtin = (call) => {
  const { state } = call;
  const { flags, operands, unknown } = parseFlags(call.args, "lp");
  const [script = "-", ...signals] = operands;
  if (unknown !== undefined || !isKnown(script))
    return runsUnknown(call, "trap runs text that is not known before the command runs");
  if (flags.size > 0 || signals.length === 0 || script === "-" || script === "") return inert(call);
  const odd = signals.find((signal) => !isKnown(signal) || /DEBUG|RETURN/i.test(signal));
  if (odd !== undefined) return refuse(call, odd);
  // A handler that is replaced or removed stays in the list, which errs on the safe side.
  const added = { script, isExitOnly: signals.every((signal) => signal === "EXIT" || signal === "0") };
  const isListed = state.traps.some((other) => other.script === script && other.isExitOnly === added.isExitOnly);
  return either(isListed ? state : { ...state, traps: [...state.traps, added] });
};

/** `test -v 'a[$(command)]'` runs the command. */
const test: Builtin = (call) => {
  const { args, state, context } = call;
  const risky = args.findIndex(
    (arg, index) =>
      mayBe(arg, "-v") &&
      args.slice(isMany(arg) ? index : index + 1, endOfOperand(call, index)).some((next) => mayContain(next, "[")),
  );
  if (risky >= 0)
    evaluatesUnknown(
      context,
      `${call.name} may read ${truncate(show(args[risky]), 60)} as -v with a subscript, which could run a command`,
    );
  return either(state);
};

/** Just past the first argument after `index` that surely exists. */
function endOfOperand({ args }: Call, index: number): number {
  let end = index + 1;
  while (end < args.length && isMany(args[end])) end++;
  return end + 1;
}

const arithmetic: Builtin = (call) => {
  const { args, context } = call;
  needsBash(context, "let");
  // It stops at the first expression that fails.
  let { state } = call;
  const outcomes: Outcome[] = [];
  for (const arg of args) {
    if (isMany(arg)) return refuse(call, arg);
    state = evaluateArithmetic(arg, state, context).state;
    outcomes.push(...either(state));
  }
  return args.length > 0 ? outcomes : failure(state);
};

/** A builtin that only reports, as long as it has no flag but these. */
function reporting(letters: string): Builtin {
  return (call) => {
    const { unknown } = parseFlags(call.args, letters);
    return unknown === undefined ? inert(call) : refuse(call, unknown);
  };
}

export const CONTROL_BUILTINS: Record<string, Builtin> = {
  ":": ({ state }) => success(state),
  true: ({ state }) => success(state),
  false: ({ state }) => failure(state),
  exit: (call) => leave(call, "exit"),
  return: (call) => leave(call, "return"),
  break: (call) => leaveLoop(call, "break"),
  continue: (call) => leaveLoop(call, "continue"),
  eval: evaluate,
  source,
  ".": source,
  trap,
  test,
  "[": test,
  let: arithmetic,
  type: inert,
  help: inert,
  times: inert,
  umask: inert,
  disown: inert,
  wait: reporting("nf"),
  jobs: reporting("lnprs"),
  hash: reporting("rtl"),
  ulimit: reporting("HSanu"),
};
