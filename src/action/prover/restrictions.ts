import { truncate } from "../../core/terminal.ts";
import { describeDeed, type Effect, valuesOf } from "../effects.ts";
import { LimitExceeded } from "../limits.ts";
import type { Restriction } from "../rules/policy.ts";
import { cursorAt, matches, overlaps, sample } from "../text/automaton.ts";
import { ANYTHING, complement, intersection, type Language } from "../text/language.ts";
import { isKnown, isListing, knownPrefix, languageOf, show } from "../text/text.ts";
import type { Prover, Violation } from "./prover.ts";
import { smtString } from "./s-expression.ts";
import { isIn, isTarget } from "./smt.ts";
import type { Answer } from "./z3.ts";

/** How many of an effect's possible targets break a restriction. */
type Standing = { breaks: "none" } | Breach;
type Breach = { breaks: "some" | "all"; witness: string };

/** Past this many, more would not change the verdict from "not accepted". */
const MAX_VIOLATIONS = 50;
const SHOWN_LENGTH = 200;
/** Obligations proved together in one query. */
const BATCH_SIZE = 64;

/** The fast path: what the known part of a target settles alone, whatever follows it. */
export function groundStanding({ target, except }: Effect, { forbidden }: Restriction): Standing | undefined {
  if (except?.key === forbidden.key) return { breaks: "none" };
  const cursor = cursorAt(forbidden).after(knownPrefix(target));
  if (isKnown(target)) return cursor.rest.nullable ? { breaks: "all", witness: target } : { breaks: "none" };
  if (cursor.isDead) return { breaks: "none" };
  const witness = cursor.rest.key === ANYTHING.key && !except ? sample(languageOf(target)) : undefined;
  return witness === undefined ? undefined : { breaks: "all", witness };
}

/** A symbolic target is only ever proved safe by Z3, but one value that breaks the rules needs no solver. */
function counterexample(effect: Effect, { forbidden }: Restriction): Breach | undefined {
  try {
    const values = valuesOf(effect);
    const witness = sample(values, forbidden);
    return witness === undefined
      ? undefined
      : { breaks: overlaps(values, complement(forbidden)) ? "some" : "all", witness };
  } catch (error) {
    if (error instanceof LimitExceeded) return undefined;
    throw error;
  }
}

/** Proves that no effect breaks a restriction, or returns those that do or may. */
export function proveRestriction(effects: readonly Effect[], restriction: Restriction, prover: Prover): Violation[] {
  const violations: Violation[] = [];
  const open: Effect[] = [];
  // Certain effects go first, since one shown violation settles the verdict.
  const concerned = effects.filter(({ kind }) => restriction.kinds.includes(kind));
  for (const effect of concerned.sort((a, b) => Number(b.isCertain) - Number(a.isCertain))) {
    const standing = prover.skipsFastPath
      ? undefined
      : (groundStanding(effect, restriction) ?? counterexample(effect, restriction));
    if (!standing) open.push(effect);
    else if (
      standing.breaks !== "none" &&
      violations.push(violationOf(effect, restriction, standing)) >= MAX_VIOLATIONS
    )
      return violations;
  }
  for (let start = 0; start < open.length && !violations.some(({ isShown }) => isShown); start += BATCH_SIZE) {
    violations.push(...proveBatch(open.slice(start, start + BATCH_SIZE), restriction, prover));
  }
  return violations;
}

function proveBatch(effects: readonly Effect[], restriction: Restriction, prover: Prover): Violation[] {
  const known = effects.filter(({ target }) => isKnown(target));
  const anyKnown = `(or false ${known.map((effect) => isTarget("target", effect)).join(" ")})`;
  const areKnownSafe =
    known.length > 1 && ask(prover, [anyKnown, isIn("target", restriction.forbidden)]).result === "unsat";
  const violations: Violation[] = [];
  for (const effect of areKnownSafe ? effects.filter(({ target }) => !isKnown(target)) : effects) {
    violations.push(...proveEffect(effect, restriction, prover));
    if (violations.at(-1)?.isShown) break;
  }
  return violations;
}

function ask(prover: Prover, claims: readonly string[], symbols: readonly string[] = []): Answer {
  return prover.solve(["(declare-const target String)", ...claims.map((claim) => `(assert ${claim})`)], symbols);
}

function proveEffect(effect: Effect, restriction: Restriction, prover: Prover): Violation[] {
  const { forbidden } = restriction;
  // Z3 decides one membership in an intersection much faster than two memberships.
  const within = (language: Language): string[] =>
    isKnown(effect.target)
      ? [isTarget("target", effect), isIn("target", language)]
      : [isIn("target", intersection(valuesOf(effect), language))];
  // It is also slow to find a string but quick to check one, so it is offered a candidate first.
  const solve = (language: Language, candidate: string | undefined): Answer => {
    const hinted =
      candidate === undefined ? undefined : ask(prover, [`(= target ${smtString(candidate)})`, ...within(language)]);
    return candidate !== undefined && hinted?.result === "sat"
      ? { ...hinted, values: [candidate] }
      : ask(prover, within(language), ["target"]);
  };
  const answer = solve(forbidden, counterexample(effect, restriction)?.witness);
  if (answer.result === "unsat") return [];
  if (answer.result === "undecided") {
    const deed = `${describeDeed(effect, true)} ${truncate(show(effect.target), SHOWN_LENGTH)}`;
    return [{ isShown: false, code: answer.code, message: `${answer.message} on whether ${deed} against the rules` }];
  }
  const permitted = complement(forbidden);
  const isAlways = isKnown(effect.target) || solve(permitted, sample(valuesOf(effect), permitted)).result === "unsat";
  return [violationOf(effect, restriction, { breaks: isAlways ? "all" : "some", witness: answer.values[0] })];
}

function violationOf(effect: Effect, restriction: Restriction, standing: Breach): Violation {
  const { kind, target } = effect;
  const { witness } = standing;
  // A glob that reaches past the allowed folders names what is there; a denied file need not exist.
  const isShown = effect.isCertain && (standing.breaks === "all" || (restriction.isAllowList && isListing(target)));
  const subject = `${describeDeed(effect, isShown)} ${truncate(show(target), SHOWN_LENGTH)}`;
  const fault = faultOf(restriction, witness);
  const isUnknown = !isKnown(target) && standing.breaks === "some";
  return {
    isShown,
    code: isShown || !isUnknown ? restriction.code : kind === "network" ? "unknown-host" : "unknown-path",
    message: isUnknown
      ? `${subject}, which can be ${truncate(JSON.stringify(witness), SHOWN_LENGTH)}, ${fault}`
      : `${subject}, ${fault}`,
    witness: { rule: restriction.name, kind, target: witness },
  };
}

function faultOf({ isAllowList, entries, kinds }: Restriction, witness: string): string {
  if (!isAllowList)
    return `denied by ${entries.find(({ language }) => matches(language, witness))?.pattern ?? "the rules"}`;
  const allowed = truncate(entries.map(({ pattern }) => pattern).join(", "), SHOWN_LENGTH);
  if (kinds.includes("network"))
    return allowed ? `and the rules allow only ${allowed}` : "and the rules allow no network";
  return allowed ? `outside ${allowed}` : "and the rules allow no writes";
}
