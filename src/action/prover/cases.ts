import type { Effect } from "../effects.ts";
import { isKnown } from "../text/text.ts";
import { bearsOn, type Formula, PREDICATES } from "./formula.ts";
import { withMemberships } from "./regular.ts";
import { parseSExpressions, printSExpression, type SExpression, smtString } from "./s-expression.ts";

/** The negation of a formula, in a form that Z3 decides quickly. */
export interface Negation {
  term: string;
  /** For each value of the constant `case`, the variables that it fixes. */
  cases: ReadonlyMap<string, string>[];
}

export const DECLARE_CASE = "(declare-const case Int)";
const MAX_CASES = 1000;

/**
 * Z3 can take seconds over a free string that it would settle at once as a literal. So where all effects are known,
 * each variable is split into cases: it is one of their targets, or it is none, and then no predicate holds of it.
 */
export function negate(formula: Formula, effects: readonly Effect[]): Negation {
  const [body] = parseSExpressions(formula.body);
  const domains = formula.variables.flatMap(({ symbol }) => {
    const predicates = PREDICATES.filter((predicate) => formula.body.includes(`(${predicate} ${symbol})`));
    const targets = effects
      .filter((effect) => predicates.some((predicate) => bearsOn(predicate, effect)))
      .map(({ target }) => target);
    return predicates.length > 0 && targets.every(isKnown) ? { symbol, targets: [...new Set(targets)] } : [];
  });
  const count = domains.reduce((product, { targets }) => product * (targets.length + 1), 1);
  const isSplit =
    count <= MAX_CASES &&
    effects.every((effect) => isKnown(effect.target) || ![...formula.uses].some((name) => bearsOn(name, effect)));
  if (!isSplit) return { term: `(not ${withMemberships(formula)})`, cases: [] };

  let cases: Map<string, string>[] = [new Map()];
  for (const { symbol, targets } of domains) {
    cases = cases.flatMap((fixed) => [...targets.map((target) => new Map([...fixed, [symbol, target]])), fixed]);
  }
  const terms = cases.map((fixed, index) => {
    const others = domains.filter(({ symbol }) => !fixed.has(symbol));
    const distinct = others.flatMap(({ symbol, targets }) =>
      targets.map((target) => `(not (= ${symbol} ${smtString(target)}))`),
    );
    const instance = instantiate(body, fixed, new Set(others.map(({ symbol }) => symbol)));
    return `(and ${[`(= case ${index})`, ...distinct, `(not ${printSExpression(instance)})`].join(" ")})`;
  });
  return { term: `(or false\n    ${terms.join("\n    ")})`, cases };
}

function instantiate(
  expression: SExpression,
  fixed: ReadonlyMap<string, string>,
  untouched: ReadonlySet<SExpression>,
): SExpression {
  if (typeof expression === "string") {
    const value = fixed.get(expression);
    return value === undefined ? expression : { string: value };
  }
  if (!Array.isArray(expression)) return expression;
  if (untouched.has(expression[1]) && PREDICATES.some((predicate) => predicate === expression[0])) return "false";
  return expression.map((part) => instantiate(part, fixed, untouched));
}
