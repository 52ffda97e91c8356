import { type Effect, type EffectKind, valuesOf } from "../effects.ts";
import type { CompiledInvariant, Policy, Restriction } from "../rules/policy.ts";
import { ANY_CHAR, ANYTHING, LAST_CODE_UNIT, type Language } from "../text/language.ts";
import { isKnown } from "../text/text.ts";
import { DECLARE_CASE, negate } from "./cases.ts";
import type { Formula } from "./formula.ts";
import { smtString } from "./s-expression.ts";

/** What a proof is about. */
export interface Facts {
  effects: readonly Effect[];
  /** The text of a shell command; empty for another action. */
  command: string;
  cwd: string;
}

/** The last character that SMT-LIB has, past the last UTF-16 code unit. */
const LAST_SMT_CHARACTER = '"\\u{2ffff}"';

function apply(operator: string, terms: readonly string[], ifNone: string, separator = " "): string {
  return terms.length <= 1 ? (terms[0] ?? ifNone) : `(${operator}${separator}${terms.join(separator)})`;
}

export function smtRegex(language: Language): string {
  if (language.key === ANYTHING.key) return "re.all";
  if (language.key === ANY_CHAR.key) return "re.allchar";
  const character = (code: number): string => smtString(String.fromCharCode(code));
  switch (language.kind) {
    case "literal":
      return `(str.to_re ${smtString(language.text)})`;
    case "chars": {
      const ranges = language.ranges.map(
        ([low, high]) =>
          `(re.range ${character(low)} ${high === LAST_CODE_UNIT ? LAST_SMT_CHARACTER : character(high)})`,
      );
      return apply("re.union", ranges, "re.none");
    }
    case "star":
      return `(re.* ${smtRegex(language.body)})`;
    case "complement":
      return `(re.comp ${smtRegex(language.body)})`;
    case "sequence":
      return apply("re.++", joinedLiterals(language.parts), "");
    case "union":
      return apply("re.union", language.parts.map(smtRegex), "");
    case "intersection":
      return apply("re.inter", language.parts.map(smtRegex), "");
  }
}

function joinedLiterals(parts: readonly Language[]): string[] {
  const runs: (string | Language)[] = [];
  for (const part of parts) {
    const last = runs.at(-1);
    if (part.kind === "literal" && typeof last === "string") runs[runs.length - 1] = last + part.text;
    else runs.push(part.kind === "literal" ? part.text : part);
  }
  return runs.map((run) => (typeof run === "string" ? `(str.to_re ${smtString(run)})` : smtRegex(run)));
}

/** Says that a variable is a value of an effect's target. Regular expressions keep this decidable. */
export function isTarget(variable: string, effect: Effect): string {
  return isKnown(effect.target) ? `(= ${variable} ${smtString(effect.target)})` : isIn(variable, valuesOf(effect));
}

export function isIn(variable: string, language: Language): string {
  return `(str.in_re ${variable} ${smtRegex(language)})`;
}

function predicate(name: string, body: string): string {
  return `(define-fun ${name} ((p String)) Bool ${body})`;
}

const GROUPS: Record<string, (effect: Effect) => boolean> = {
  write: ({ kind }) => kind === "write",
  delete: ({ kind }) => kind === "delete",
  read: ({ kind }) => kind === "read",
  run: ({ kind }) => kind === "execute",
  "connect-with-credentials": ({ kind, isAuthenticated }) => kind === "network" && isAuthenticated === true,
  "connect-anonymously": ({ kind, isAuthenticated }) => kind === "network" && !isAuthenticated,
  call: ({ kind }) => kind === "tool",
};

/**
 * Defines the predicates. `may-X` bounds what can happen. Any step may fail, so which of those do happen is left
 * to the solver, as `does-X`, unless `allHappen`.
 */
export function definePredicates(
  targetsOf: (isInGroup: (effect: Effect) => boolean) => string[],
  allHappen: boolean,
): string[] {
  const lines = Object.entries(GROUPS).flatMap(([group, isInGroup]) => [
    predicate(`may-${group}`, apply("or", [...new Set(targetsOf(isInGroup))], "false", "\n  ")),
    allHappen ? predicate(`does-${group}`, "true") : `(declare-fun does-${group} (String) Bool)`,
  ]);
  const happens = (group: string): string => `(and (may-${group} p) (does-${group} p))`;
  return [
    ...lines,
    predicate("is-delete-op", happens("delete")),
    predicate("is-write-op", `(or ${happens("write")} (is-delete-op p))`),
    predicate("is-read-op", happens("read")),
    predicate("is-exec-op", happens("run")),
    predicate("is-network-op", `(or ${happens("connect-with-credentials")} ${happens("connect-anonymously")})`),
    predicate("is-authenticated", `(and (is-network-op p) (not ${happens("connect-anonymously")}))`),
    predicate("is-tool-call", happens("call")),
  ];
}

export function defineEffects(effects: readonly Effect[], allHappen = false): string[] {
  return definePredicates((isInGroup) => effects.filter(isInGroup).map((effect) => isTarget("p", effect)), allHappen);
}

export function defineRestriction({ name, listed }: Restriction): string {
  return predicate(name, isIn("p", listed));
}

export function breaks({ name, isAllowList }: Restriction, variable: string): string {
  return isAllowList ? `(not (${name} ${variable}))` : `(${name} ${variable})`;
}

/** The constants of ours that the formulas use, and their variables. Formulas share variables of the same sort. */
export function declareSymbols(formulas: readonly Formula[], { command, cwd }: Facts): string[] {
  const constants = Object.entries({ cmd: command, cwd }).filter(([name]) =>
    formulas.some(({ uses }) => uses.has(name)),
  );
  const variables = formulas.flatMap((formula) =>
    formula.variables.map(({ symbol, sort }) => `(declare-const ${symbol} ${sort})`),
  );
  return [
    ...constants.map(([name, value]) => `(define-fun ${name} () String ${smtString(value)})`),
    ...new Set(variables),
  ];
}

const PREDICATE_OF: Partial<Record<EffectKind, string>> = {
  write: "is-write-op",
  read: "is-read-op",
  network: "is-network-op",
};

/** One standalone script, which is `unsat` exactly if no effect can break a rule and nothing is opaque. */
export function wholeScript(
  facts: Facts,
  opaque: readonly string[],
  policy: Pick<Policy, "restrictions" | "invariants">,
): string {
  const { restrictions, invariants } = policy;
  const violations = [
    "(is-opaque target)",
    ...restrictions.map(
      (restriction) => `(and (${PREDICATE_OF[restriction.kinds[0]]} target) ${breaks(restriction, "target")})`,
    ),
    ...invariants.map((_, index) => `breaks-invariant-${index + 1}`),
  ];
  return [
    "; unsat means that the action obeys the rules.",
    "; The effects.",
    ...defineEffects(facts.effects),
    predicate(
      "is-opaque",
      apply(
        "or",
        opaque.map((cause) => `(= p ${smtString(cause)})`),
        "false",
        "\n  ",
      ),
    ),
    "; The rules.",
    ...restrictions.map(defineRestriction),
    ...declareSymbols(
      invariants.map(({ compiled }) => compiled),
      facts,
    ),
    DECLARE_CASE,
    ...invariants.map((invariant, index) => defineBreach(invariant, index, facts.effects)),
    "; Is there a violation?",
    "(declare-const target String)",
    `(assert ${apply("or", violations, "false", "\n  ")})`,
    "(check-sat)",
  ].join("\n");
}

function defineBreach({ name, compiled }: CompiledInvariant, index: number, effects: readonly Effect[]): string {
  return `; ${smtString(name)}\n(define-fun breaks-invariant-${index + 1} () Bool ${negate(compiled, effects).term})`;
}
