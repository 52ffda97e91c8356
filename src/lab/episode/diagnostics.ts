import { nameOf, type Problem } from "../../design/problems/problem.ts";
import type { Action } from "../spaces/space.ts";
import type { Episode, Step } from "./episode.ts";
import type { Observation } from "./observation.ts";
import { constraintName } from "./readings.ts";
import type { Result } from "./result.ts";
import { paidTerms, signed } from "./wording.ts";

const SMALLEST_PLAIN_MARGIN = 1e-4;

export function describeTask({ task }: Episode): string {
  const { problem, space, budget, start } = task;
  const goals = problem.objectives.map((objective) => `${objective.goal} ${nameOf(objective)}`).join(" and ");
  const bounds = problem.constraints.map((constraint) => {
    const name = constraintName(constraint);
    return `${constraint.transform === "abs" ? `|${name}|` : name} ${constraint.relation} ${constraint.bound}`;
  });
  return [
    `Problem ${problem.name} with ${start.fieldPeriods} field periods: ${goals}, subject to ${bounds.join(", ")},`,
    `each with a tolerance of ${percent(problem.tolerance)}. An infeasible design scores 0.`,
    `The budget is ${budget}; run and restore_best cost 1 each, and submit scores the current design.`,
    "Submit while at least 1 is left: at 0 the episode ends unsubmitted.",
    space.usage,
    `For example: ${JSON.stringify(space.example)}`,
  ].join(" ");
}

export function describeAction({ intent, parameter, direction, magnitude, deltas, modes }: Action): string {
  if (intent !== "run") return intent;
  if (deltas) return `run ${Object.entries(deltas).flat().join(" ")}`.trim();
  if (modes) return `run on ${modes.length} ${modes.length === 1 ? "mode" : "modes"}`;
  return parameter && direction && magnitude ? `${parameter} ${direction} ${magnitude}` : "incomplete run";
}

export function describeStep({ transition, clamped }: Step): string {
  const { action, kind, after } = transition;
  const outcome = kind === "incomplete" ? "nothing was solved, since a key is missing" : describeResult(after.current);
  const ending = after.ending === "out-of-budget" ? " The budget ran out before a submit." : "";
  return `${describeAction(action)}${clamped ? " (clamped)" : ""}: ${outcome}.${ending}`;
}

export function describeResult({ failure, fidelity, feasible, score, feasibility }: Result): string {
  if (failure) return `the ${fidelity}-fidelity solve failed (${failure})`;
  const numbers = feasible ? `score ${score.toFixed(6)}` : `largest violation ${feasibility.toFixed(6)}`;
  return `${feasible ? "feasible" : "infeasible"} at ${fidelity} fidelity, ${numbers}`;
}

export function diagnostics(observation: Omit<Observation, "diagnostics_text">, problem: Problem): string {
  const { params, boundary, metrics, reward_breakdown: breakdown } = observation;
  const best = (fidelity: "low" | "high"): string =>
    (["score", "feasibility"] as const)
      .map((figure) => `best_${fidelity}_fidelity_${figure}` as const)
      .map((key) => `${key}=${observation[key]?.toFixed(6) ?? "none"}`)
      .join("  ");
  const solved = (): string[] => [
    ...problem.objectives.map(({ metric, goal }) => `${metric}=${metrics[metric].toFixed(4)}  (${goal})`),
    ...observation.constraints.map(describeConstraint),
    `vacuum_well=${observation.vacuum_well.toFixed(4)}`,
    `feasibility=${observation.feasibility.toFixed(6)}  (at most ${problem.tolerance} passes)  score=${observation.score.toFixed(6)}`,
    `constraints=${verdict(observation.constraints_satisfied)}`,
  ];
  return [
    observation.summary,
    "",
    `design: ${
      params
        ? Object.entries(params)
            .map(([name, value]) => `${name} ${value}`)
            .join(", ")
        : JSON.stringify(boundary)
    }`,
    `evaluation_fidelity=${observation.evaluation_fidelity}  evaluation_status=${observation.evaluation_failed ? "FAILED" : "OK"}`,
    ...(observation.evaluation_failed ? [`failure_reason=${observation.failure_reason}`] : solved()),
    best("low"),
    best("high"),
    `step=${observation.step_number}  budget=${observation.budget_remaining}/${observation.budget_total}`,
    `reward=${signed(breakdown.total, 4)} (${paidTerms(breakdown)})  episode_total_reward=${signed(observation.episode_total_reward, 4)}`,
  ].join("\n");
}

/** Compares the value with the limit that really decides, and names the threshold and tolerance that it comes from. */
function describeConstraint(constraint: Observation["constraints"][number]): string {
  const { name, value, relation, threshold, tolerance, limit, margin, satisfied } = constraint;
  const decimals = Math.abs(margin) < SMALLEST_PLAIN_MARGIN ? 8 : 4;
  const bound = `${relation} ${limit.toFixed(decimals)} (threshold ${threshold}, ${percent(tolerance)} tolerance)`;
  return `${name}=${value.toFixed(decimals)}  needs ${bound}  margin=${signed(margin, decimals)}  ${verdict(satisfied)}`;
}

function verdict(isSatisfied: boolean): string {
  return isSatisfied ? "SATISFIED" : "VIOLATED";
}

function percent(share: number): string {
  return `${100 * share}%`;
}
