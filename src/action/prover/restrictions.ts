import { truncate } from "../../core/terminal.ts";
import { describeDeed, type Effect } from "../effects.ts";
import { LimitExceeded } from "../limits.ts";
import type { Restriction } from "../rules/policy.ts";
import { cursorAt, matches, overlaps, sample } from "../text/automaton.ts";
import { ANYTHING, complement, intersection, NOTHING } from "../text/language.ts";
import { isKnown, isListing, knownPrefix, languageOf, show } from "../text/text.ts";
import type { Prover, Violation } from "./prover.ts";
import { breaks, defineRestriction, isTarget } from "./smt.ts";

/** How many of an effect's possible targets break a restriction. */
type Standing = { breaks: "none" } | { breaks: "some" | "all"; witness: string };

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
function counterexample({ target, except = NOTHING }: Effect, { forbidden }: Restriction): Standing | undefined {
  try {
    const values = intersection(languageOf(target), complement(except));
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
  const ask = (targets: readonly Effect[], claim: string): ReturnType<Prover["solve"]> =>
    prover.solve(
      [
        defineRestriction(restriction),
        "(declare-const target String)",
        `(assert (or false ${targets.map((effect) => isTarget("target", effect)).join(" ")}))`,
        `(assert ${claim})`,
      ],
      ["target"],
    );
  const violation = breaks(restriction, "target");
  const known = effects.filter(({ target }) => isKnown(target));
  const areKnownSafe = known.length > 1 && ask(known, violation).result === "unsat";

  const violations: Violation[] = [];
  for (const effect of areKnownSafe ? effects.filter(({ target }) => !isKnown(target)) : effects) {
    const answer = ask([effect], violation);
    if (answer.result === "unsat") continue;
    if (answer.result === "undecided") {
      const message = `${answer.message} on whether ${describeDeed(effect, true)} ${truncate(show(effect.target), SHOWN_LENGTH)} against the rules`;
      violations.push({ isShown: false, code: answer.code, message });
      continue;
    }
    const isAlways =
      isKnown(effect.target) || (effect.isCertain && ask([effect], `(not ${violation})`).result === "unsat");
    violations.push(violationOf(effect, restriction, { breaks: isAlways ? "all" : "some", witness: answer.values[0] }));
    if (violations[violations.length - 1].isShown) break;
  }
  return violations;
}

function violationOf(
  effect: Effect,
  restriction: Restriction,
  standing: Exclude<Standing, { breaks: "none" }>,
): Violation {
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
