import { truncate } from "../../core/terminal.ts";
import type { Effect } from "../effects.ts";
import type { CompiledInvariant } from "../rules/policy.ts";
import { sample } from "../text/automaton.ts";
import { isKnown, languageOf } from "../text/text.ts";
import type { Prover, Violation } from "./prover.ts";
import { declareSymbols, defineEffects, definePredicates, type Facts, isTarget } from "./smt.ts";

/** Symbolic effects tried in turn for one whose every value breaks the invariant. */
const MAX_SYMBOLIC_TRIES = 4;

/** Proves that an invariant holds whichever of the effects happen, or returns how it does or may fail. */
export function proveInvariant(facts: Facts, invariant: CompiledInvariant, prover: Prover): Violation[] {
  const { compiled } = invariant;
  const effects = facts.effects.filter((effect) => concerns(invariant, effect));
  const declarations = declareSymbols([compiled], facts);
  const symbols = compiled.variables.map(({ symbol }) => symbol);
  const refute = (definitions: string[]): ReturnType<Prover["solve"]> =>
    prover.solve([...definitions, ...declarations, `(assert (not ${compiled.body}))`], symbols);

  const possible = refute(defineEffects(effects));
  if (possible.result === "unsat") return [];

  const certain = effects.filter(({ isCertain }) => isCertain);
  const exact = refute(
    defineEffects(
      certain.filter(({ target }) => isKnown(target)),
      true,
    ),
  );
  if (exact.result === "sat") return [violationOf(invariant, exact.values, true)];

  for (const effect of certain.filter(({ target }) => !isKnown(target)).slice(0, MAX_SYMBOLIC_TRIES)) {
    const example = sample(languageOf(effect.target));
    const definitions = definePredicates((isInGroup) => (isInGroup(effect) ? ["(= p target)"] : []), true);
    const bindings = compiled.variables.map(({ symbol }) => `(assert (= ${symbol} target))`);
    if (
      example === undefined ||
      compiled.variables.length === 0 ||
      compiled.variables.some(({ sort }) => sort !== "String")
    )
      break;
    const lines = [
      "(declare-const target String)",
      `(assert ${isTarget("target", effect)})`,
      ...definitions,
      ...declarations,
      ...bindings,
    ];
    if (prover.solve([...lines, `(assert ${compiled.body})`]).result === "unsat")
      return [
        violationOf(
          invariant,
          symbols.map(() => example),
          true,
        ),
      ];
  }
  if (possible.result === "sat") return [violationOf(invariant, possible.values, false)];
  return [{ isShown: false, code: possible.code, message: `${possible.message} on the invariant ${invariant.name}` }];
}

const PREDICATES_OF: Record<Effect["kind"], string[]> = {
  read: ["is-read-op"],
  write: ["is-write-op"],
  delete: ["is-write-op", "is-delete-op"],
  execute: ["is-exec-op"],
  network: ["is-network-op", "is-authenticated"],
  tool: ["is-tool-call"],
};

/** Whether an invariant's formula can see an effect at all. */
export function concerns({ compiled }: CompiledInvariant, { kind }: Effect): boolean {
  return PREDICATES_OF[kind].some((predicate) => compiled.uses.has(predicate));
}

function violationOf(
  { name, description, compiled }: CompiledInvariant,
  model: readonly string[],
  isShown: boolean,
): Violation {
  const values = Object.fromEntries(compiled.variables.map((variable, index) => [variable.name, model[index]]));
  const shown = Object.entries(values).map(
    ([variable, value]) => `${variable} = ${truncate(JSON.stringify(value), 200)}`,
  );
  const where = shown.length > 0 ? ` with ${shown.join(", ")}` : "";
  return {
    isShown,
    code: isShown ? "invariant-violated" : "invariant-unproved",
    message: `the invariant ${name} ${isShown ? "fails" : "may fail"}${where}${description ? `: ${description}` : ""}`,
    witness: { rule: name, values },
  };
}
