import { truncate } from "../../../core/terminal.ts";
import { isKnown, mayStartWith, show, type Text } from "../../text/text.ts";
import { type Context, originOf } from "../context.ts";
import type { Vantage } from "../files.ts";
import { either, type Outcome, printingUnknown } from "../outcome.ts";
import type { State } from "../state.ts";

/** A command whose words are expanded. */
export interface Call {
  readonly name: string;
  readonly args: readonly Text[];
  /** The elements of each `name=(…)` argument of a declaration, by the variable's name. */
  readonly arrays: ReadonlyMap<string, readonly Text[]>;
  readonly site: object;
  readonly state: State;
  readonly context: Context;
}

export type Builtin = (call: Call) => Outcome[];

export function vantageOf({ name, site, state, context }: Call): Vantage {
  return { cwd: state.cwd, origin: originOf(name, site, state, context), context };
}

/** Changes nothing, and prints something unknown. */
export function inert({ state, context }: Call): Outcome[] {
  return either(printingUnknown(state, context));
}

/** Quarantines a use of a builtin that is not modelled, naming the argument. */
export function refuse(call: Call, argument: Text): Outcome[] {
  const code = isKnown(argument) && argument.startsWith("-") ? "unknown-flag" : "unknown-argument";
  call.context.session.trace.gaps.push({
    code,
    message: `${call.name} ${truncate(show(argument), 60)} is not modelled`,
  });
  return inert(call);
}

export interface Parsed {
  flags: Map<string, Text>;
  operands: readonly Text[];
  /** The first argument that is, or may be, a flag outside the list. */
  unknown?: Text;
}

/** Reads leading flags the way builtins do. In `letters`, a colon follows each flag that takes a value. */
export function parseFlags(args: readonly Text[], letters: string): Parsed {
  const flags = new Map<string, Text>();
  for (let index = 0; index < args.length; index++) {
    const arg = args[index];
    const rest = { flags, operands: args.slice(index) };
    if (arg === "--") return { flags, operands: args.slice(index + 1) };
    if (!isKnown(arg))
      return mayStartWith(arg, "-") || (arg.isMany && index < args.length - 1) ? { ...rest, unknown: arg } : rest;
    if (!arg.startsWith("-") || arg === "-") return rest;
    for (let at = 1; at < arg.length; at++) {
      const letter = arg[at];
      if (letter === ":" || !letters.includes(letter)) return { ...rest, unknown: arg };
      const takesValue = letters.includes(`${letter}:`);
      const value = takesValue ? arg.slice(at + 1) || args[++index] : "";
      if (value === undefined || (!isKnown(value) && value.isMany)) return { ...rest, unknown: arg };
      flags.set(letter, value);
      if (takesValue) break;
    }
  }
  return { flags, operands: [] };
}
