import { truncate } from "../../../core/terminal.ts";
import { complement, oneOf, optional, sequence, star, union } from "../../text/language.ts";
import { DECIMAL } from "../../text/numbers.ts";
import {
  INTEGER,
  isKnown,
  languageOf,
  many,
  mayBe,
  piecesOf,
  shaped,
  show,
  type Text,
  unknown,
} from "../../text/text.ts";
import { type Context, evaluatesUnknown } from "../context.ts";
import type { State } from "../state.ts";
import { assign, isVariableName, lookUp, update } from "../variables.ts";

const BLANKS = star(oneOf(" \t\n"));
const NOT_A_NUMBER = complement(sequence(BLANKS, optional(INTEGER), BLANKS));
const NOT_DECIMAL = complement(DECIMAL);
/** Stands for an unknown number while the expression is read. */
const HOLE = "\0";
const OPERAND = /[\w\0][\w\0#@]*/g;
const CHANGES_A_VARIABLE = /(^|[^=!<>]|<<|>>)=(?!=)|\+\+|--/;

export interface Evaluation {
  state: State;
  /** It may divide by zero or be malformed, which aborts the line in an expansion. */
  mayFail: boolean;
}

/**
 * Evaluates an expression whose `$` forms are already expanded. Bash evaluates a variable's text as an expression
 * too, and a subscript in it can run commands, so every operand must be shown to be a number.
 */
export function evaluateArithmetic(expression: Text, before: State, context: Context): Evaluation {
  const refuse = (what: string): Evaluation => {
    evaluatesUnknown(
      context,
      `arithmetic evaluates ${truncate(what, 60)}, which is not known to be a number and could run a command`,
    );
    return { state: before, mayFail: true };
  };
  const holes = piecesOf(expression).flatMap((piece) => (typeof piece === "string" ? [] : [{ pieces: [piece] }]));
  const source = piecesOf(expression)
    .map((piece) => (typeof piece === "string" ? piece : HOLE))
    .join("");
  const unbounded = holes.find((hole) => mayBe(hole, NOT_A_NUMBER));
  if (unbounded) return refuse(show(unbounded));
  if (/[^\w\s\0#@()[\]+\-*/%<>=!~&|^?:,]|[A-Za-z_]\w*\0|\0[A-Za-z_]/.test(source)) return refuse(show(expression));

  const { state: initialised, rest } = applyLeadingConstants(source, before, context);
  const changes = CHANGES_A_VARIABLE.test(rest.replaceAll(HOLE, "")) || /-\0/.test(rest);
  let state = initialised;
  const values: Text[] = [...holes];
  for (const { 0: name, index } of rest.matchAll(OPERAND)) {
    if (!isVariableName(name)) continue;
    const after = rest.slice(index + name.length, index + name.length + 40);
    const variable = lookUp(name, initialised, context);
    const isOnlyWritten =
      /^\s*=(?![=\0])/.test(after) && !/(\+\+|--|\0)\s*$/.test(rest.slice(Math.max(0, index - 40), index));
    if (!isOnlyWritten) {
      if (variable.elements.some((element) => mayBe(element, NOT_A_NUMBER))) return refuse(`$${name}`);
      values.push(...variable.elements);
    }
    if (!changes) continue;
    // Which assignments are reached is not tracked, so each name keeps its old values too.
    const value = shaped(
      union(DECIMAL, ...(variable.elements.length > 0 ? variable.elements.map(languageOf) : [""])),
      `$${name}`,
    );
    const isArray = variable.isArray || /^\s*\[/.test(after);
    state = isArray
      ? update(state, name, { elements: [many(value)], isArray }, context)
      : assign(state, name, variable.isUnknown ? unknown(`$${name}`) : narrowed(value), context);
  }
  return {
    state,
    mayFail: values.some((value) => value !== "" && mayBe(value, NOT_DECIMAL)) || !isSurelyValid(source),
  };
}

function narrowed(value: Text): Text {
  return isKnown(value) || mayBe(value, NOT_DECIMAL) ? value : shaped(DECIMAL, show(value));
}

/** `i = 0, n = 10` at the start surely assigns, which is how a counting loop begins. */
function applyLeadingConstants(source: string, before: State, context: Context): { state: State; rest: string } {
  let state = before;
  let consumed = 0;
  for (const [whole, name, value] of source.matchAll(/\s*([A-Za-z_]\w*)\s*=\s*(0|-?[1-9]\d{0,15})\s*(?:,|$)/gy)) {
    state = assign(state, name, value, context);
    consumed += whole.length;
  }
  return { state, rest: source.slice(consumed) };
}

/** Sums, products, comparisons and division by a constant, in balanced parentheses. */
function isSurelyValid(source: string): boolean {
  let reduced = source
    .replace(/[/%]\s*[1-9]\d*\b/g, "")
    .replace(OPERAND, (operand) => (/^(0|[1-9]\d*|[A-Za-z_]\w*|\0)$/.test(operand) ? "n" : "?"))
    .replace(/\s+/g, " ");
  for (let previous = ""; previous !== reduced && reduced.length < 200; ) {
    previous = reduced;
    reduced = reduced.replace(/n ?([-+*<>]|[<>=!]=) ?n|\( ?-?n ?\)/g, "n");
  }
  return /^ ?-?n ?$/.test(reduced);
}
