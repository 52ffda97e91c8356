// The three rewards of the Fusion Design Lab, under its names for their terms. Each can be farmed.
import { isBetter, type Result, violationOf } from "../episode/result.ts";
import type { Reward, Terms, Transition } from "./reward.ts";

const DECIMALS = 4;
const FLAT_STEP_COST = -0.1;
const STEP_COSTS = { small: -0.05, medium: -0.1, large: -0.2 };
const NEAR_FEASIBLE = 0.02;
const STALLS_FORGIVEN = 2;

/** A step that solved: its result, and the latest earlier one that did not fail. */
interface Change {
  now: Result;
  was: Result;
}

/** What sets one version apart from the others. */
interface Version {
  /** Paid on every run and restore, even one that fails. */
  charges(terms: Terms, transition: Transition): void;
  /** Paid unless both designs are feasible. */
  repair(terms: Terms, change: Change): void;
  bonuses?(terms: Terms, change: Change, transition: Transition): void;
}

function termsOf(version: Version, transition: Transition): Terms {
  const { kind, before, after } = transition;
  if (kind === "incomplete") return { invalid_action_penalty: -1 };
  const terms: Terms = {};
  if (kind !== "submit") version.charges(terms, transition);

  const now = after.current;
  if (now.failure) {
    terms.failure_penalty = -2;
    if (after.ending === "submitted") terms.failure_submit_penalty = -1;
    if (after.ending === "out-of-budget") terms.failure_budget_penalty = -0.5;
    return terms;
  }

  const was = before.lastSolved ?? now;
  if (now.feasible && !was.feasible) terms.feasibility_crossing_bonus = 3;
  if (was.feasible && !now.feasible) terms.feasibility_regression_penalty = -3;
  if (now.feasible && was.feasible) terms.objective_delta_reward = 10 * (elongation(was) - elongation(now));
  else version.repair(terms, { now, was });
  if (before.current.failure) terms.recovery_bonus = 1;
  version.bonuses?.(terms, { now, was }, transition);
  if (after.ending) payEnding(terms, transition);
  return terms;
}

function elongation(result: Result): number {
  return result.metrics.max_elongation as number;
}

/** The start's score is its low-fidelity one, so that a submit needs a single solve. */
function payEnding(terms: Terms, { kind, after }: Transition): void {
  const { current, initial, budgetRemaining, budgetTotal } = after;
  if (current.score <= initial.score) {
    terms.terminal_no_improvement_penalty = kind === "submit" ? -1 : -0.5;
    return;
  }
  const ratio = (current.score - initial.score) / (1 - initial.score);
  terms.terminal_improvement_bonus = (kind === "submit" ? 5 : 2) * ratio;
  if (kind === "submit") terms.terminal_budget_bonus = budgetRemaining / budgetTotal;
}

const V0: Version = {
  charges(terms) {
    terms.step_cost = FLAT_STEP_COST;
  },
  repair(terms, { now, was }) {
    terms.feasibility_delta_reward = 5 * (was.feasibility - now.feasibility);
  },
};

const V1: Version = {
  charges(terms, { kind, action }) {
    terms.step_cost = kind === "run" && action.magnitude ? STEP_COSTS[action.magnitude] : FLAT_STEP_COST;
  },
  repair(terms, { now, was }) {
    const repaired = (metric: keyof Result["metrics"]): number => violationOf(was, metric) - violationOf(now, metric);
    terms.feasibility_delta_reward = 2 * (was.feasibility - now.feasibility);
    terms.triangularity_repair_reward = 2 * repaired("average_triangularity");
    terms.aspect_ratio_repair_reward = repaired("aspect_ratio");
    terms.iota_repair_reward = repaired("edge_rotational_transform_over_n_field_periods");
  },
};

const V2: Version = {
  charges(terms, transition) {
    const { kind, revisit, before, after } = transition;
    V1.charges(terms, transition);
    if (kind !== "run") return;
    if (after.stalls > STALLS_FORGIVEN) terms.no_progress_penalty = -0.2;
    if (revisit && !isBetter(after.current, before.current)) terms.repeat_state_penalty = -0.15;
  },
  repair: V1.repair,
  bonuses(terms, { now, was }, { kind, before: { best } }) {
    if (was.feasibility > NEAR_FEASIBLE && now.feasibility <= NEAR_FEASIBLE) terms.near_feasible_bonus = 1;
    if (kind === "submit" || !best || !isBetter(now, best)) return;
    if (!now.feasible) terms.best_feasibility_bonus = 1.5 * (best.feasibility - now.feasibility);
    else if (was.feasible) terms.best_score_bonus = 0.75 * (now.score - best.score);
  },
};

const V0_TERMS = [
  "invalid_action_penalty",
  "step_cost",
  "failure_penalty",
  "failure_submit_penalty",
  "failure_budget_penalty",
  "recovery_bonus",
  "feasibility_crossing_bonus",
  "feasibility_regression_penalty",
  "feasibility_delta_reward",
  "objective_delta_reward",
  "terminal_improvement_bonus",
  "terminal_budget_bonus",
  "terminal_no_improvement_penalty",
];
const V1_TERMS = [...V0_TERMS, "triangularity_repair_reward", "aspect_ratio_repair_reward", "iota_repair_reward"];
const V2_TERMS = [
  ...V1_TERMS,
  "near_feasible_bonus",
  "best_feasibility_bonus",
  "best_score_bonus",
  "no_progress_penalty",
  "repeat_state_penalty",
];

function legacy(name: string, version: Version, termNames: string[], submit: Reward["submit"]): Reward {
  return { name, termNames, submit, decimals: DECIMALS, terms: (transition) => termsOf(version, transition) };
}

export const LEGACY_REWARDS: readonly Reward[] = [
  legacy("v0", V0, V0_TERMS, { fidelity: "high", cost: 0 }),
  legacy("v1", V1, V1_TERMS, { fidelity: "high", cost: 0 }),
  legacy("v2", V2, V2_TERMS, { fidelity: "low", cost: 1 }),
];
