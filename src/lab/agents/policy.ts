import { z } from "zod";
import { InputError, type Place } from "../../core/errors.ts";
import { validate } from "../../core/input/schema.ts";
import { formatVersion } from "../../core/input/version.ts";
import type { Knobs } from "../../design/boundary/knobs.ts";
import { Mlp } from "../../numeric/mlp.ts";
import type { Readings } from "../episode/readings.ts";
import { scaledKnobs } from "../physics/model.ts";
import { KNOB_ACTIONS } from "../spaces/knobs.ts";
import type { Agent } from "./agent.ts";

/** Covers the features and the order of the outputs too. */
export const POLICY_VERSION = 1;
export const FEATURE_COUNT = 29;
/** A preference for each action, then the value of the position. */
export const OUTPUT_COUNT: number = KNOB_ACTIONS.length + 1;

const POLICY = z.object({ version: formatVersion(POLICY_VERSION), network: z.looseObject({}) });

/** What the policy reads of an observation, each number scaled to about ±1. */
export function featuresOf(readings: Readings): number[] {
  const { thresholds, constraints, score, budget_remaining: budget, field_periods: periods } = readings;
  const best = readings.best_low_fidelity_score ?? 0;
  const features = scaledKnobs(readings.params as Knobs);
  features.push(
    (thresholds.aspect_ratio - 3.55) / 0.25,
    (thresholds.average_triangularity + 0.47) / 0.03,
    (thresholds.edge_iota_over_nfp - 0.29) / 0.05,
    ...[2, 3, 4].map((count) => Number(periods === count)),
    (budget - 4) / 3,
    ...[1, 2, 3].map((left) => Number(budget === left)),
    Number(readings.evaluation_failed),
    Number(readings.constraints_satisfied),
    (readings.max_elongation - 6) / 2,
    2 * score,
    2 * best,
    Math.tanh(10 * (best - score)),
  );
  for (let index = 0; index < 3; index++) {
    const constraint = constraints[index];
    const margin = constraint ? constraint.margin / Math.abs(constraint.threshold) : 0;
    // Coarse, fine, and the sign: the best designs lie within a small step of a limit.
    features.push(Math.tanh(5 * margin), Math.tanh(30 * margin), Math.sign(margin));
  }
  return features;
}

/** Takes the action that the network prefers. */
export function policyAgent(name: string, network: Mlp): Agent {
  return {
    name,
    start: () => (readings) => {
      const preferences = network.forward(featuresOf(readings)).subarray(0, KNOB_ACTIONS.length);
      return KNOB_ACTIONS[preferences.indexOf(Math.max(...preferences))];
    },
  };
}

export function parsePolicy(json: unknown, place: Place = {}): Mlp {
  const network = Mlp.fromJSON(validate(POLICY, json, place).network, place);
  if (network.sizes[0] === FEATURE_COUNT && network.sizes.at(-1) === OUTPUT_COUNT) return network;
  throw new InputError(`a policy has ${FEATURE_COUNT} inputs and ${OUTPUT_COUNT} outputs`, place);
}
