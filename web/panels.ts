import type { StepResult } from "../src/lab/environment.ts";
import type { Observation } from "../src/lab/episode/observation.ts";
import { paidTerms, signed } from "../src/lab/episode/wording.ts";
import { changeOf, KNOB_MOVES, KNOB_NAMES } from "../src/lab/spaces/knobs.ts";
import type { Action } from "../src/lab/spaces/space.ts";
import { byId, cell, element } from "./dom.ts";

/** A margin of this share of the threshold fills its half of the gauge. */
const FULL_GAUGE = 0.15;

function words(name: string): string {
  return name.replaceAll("_", " ");
}

export function buildKnobs(act: (action: Action) => void): void {
  const rows = KNOB_NAMES.map((knob) => {
    const moves = KNOB_MOVES.filter(({ parameter }) => parameter === knob).map((move) => {
      const change = changeOf(move);
      const button = element("button", "", signed(change, 2));
      button.ariaLabel = `${knob} ${move.direction} ${move.magnitude}`;
      button.addEventListener("click", () => act(move));
      return { change, button };
    });
    const value = cell("", "knob");
    value.id = `knob-${knob}`;
    const buttons = moves.sort((a, b) => a.change - b.change).map(({ button }) => cell(button));
    return element("tr", "", cell(words(knob)), ...buttons.toSpliced(buttons.length / 2, 0, value));
  });
  byId("knobs").replaceChildren(...rows);
}

export function showObservation(observation: Observation): void {
  const { params, evaluation_failed: failed, constraints_satisfied: feasible } = observation;
  for (const knob of KNOB_NAMES) byId(`knob-${knob}`).textContent = params?.[knob].toFixed(2) ?? "";
  const verdict = feasible ? "feasible" : "infeasible";
  byId("figures").replaceChildren(
    figure(`At ${observation.evaluation_fidelity} fidelity`, failed ? "failed" : verdict, feasible ? "good" : "bad"),
    figure("Elongation", failed ? "–" : observation.max_elongation.toFixed(3)),
    figure("Score", observation.score.toFixed(4)),
    figure("Best score", observation.best_low_fidelity_score?.toFixed(4) ?? "–"),
    figure("Budget", `${observation.budget_remaining} of ${observation.budget_total}`),
  );
  byId("constraints").replaceChildren(...observation.constraints.map(constraintRow));
  byId("return").textContent = `return ${signed(observation.episode_total_reward, 4)}`;
}

function figure(label: string, value: string, className = ""): HTMLElement {
  return element("div", "", element("dt", "", label), element("dd", className, value));
}

function constraintRow(constraint: Observation["constraints"][number]): HTMLElement {
  const { name, value, relation, threshold, limit, margin, satisfied } = constraint;
  const tone = satisfied ? "good" : "bad";
  const bar = element("span", "bar");
  bar.style[satisfied ? "left" : "right"] = "50%";
  bar.style.width = `${50 * Math.min(1, Math.abs(margin / threshold) / FULL_GAUGE)}%`;
  const sign = relation === "<=" ? "≤" : "≥";
  return element(
    "tr",
    "",
    cell(words(name)),
    cell(value.toFixed(4)),
    cell(`${sign} ${threshold}`),
    cell(`${sign} ${limit.toFixed(4)}`),
    cell(signed(margin, 4), tone),
    cell(element("div", "gauge", bar), tone),
  );
}

export function addToHistory(action: Action, { observation, reward }: StepResult): void {
  const move = action.intent === "run" ? `${action.parameter} ${action.direction} ${action.magnitude}` : action.intent;
  const terms = words(paidTerms(observation.reward_breakdown));
  byId("history").append(element("tr", "", cell(words(move)), cell(signed(reward ?? 0, 4)), cell(terms, "terms")));
}
