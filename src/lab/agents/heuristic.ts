// A careful player who knows roughly what each knob does, and looks one move ahead.
// It is the baseline that policies are compared with, so it stays as it is.
import type { Knobs } from "../../design/boundary/knobs.ts";
import type { Readings } from "../episode/readings.ts";
import { innerRadius } from "../physics/model.ts";
import { clamp } from "../spaces/design.ts";
import { changeOf, KNOB_MOVES, KNOB_RANGES, type KnobMove } from "../spaces/knobs.ts";
import type { Action } from "../spaces/space.ts";
import type { Agent } from "./agent.ts";

/** Each metric's relative change for a unit of each knob, in the middle of the ranges. */
const SLOPES: Record<string, Knobs> = {
  aspect_ratio: { aspect_ratio: 0.31, elongation: -0.02, rotational_transform: 0, triangularity_scale: -0.16 },
  average_triangularity: { aspect_ratio: 0, elongation: 0.04, rotational_transform: 0, triangularity_scale: 1.15 },
  edge_iota_over_nfp: { aspect_ratio: 0.5, elongation: -0.25, rotational_transform: 1.05, triangularity_scale: -1 },
  max_elongation: { aspect_ratio: 0.3, elongation: 0.15, rotational_transform: 0.85, triangularity_scale: 1.8 },
};
/** Kept clear of each limit, as a share of it, for the error of the slopes and the shift at high fidelity. */
const SAFETY = 0.004;
/** Solves fail as the inner edge of the torus nears its centre line. */
const SMALLEST_HOLE = 0.02;

interface Forecast {
  move: KnobMove;
  /** The summed relative excess over the limits. */
  excess: number;
  elongation: number;
}

export const heuristicAgent: Agent = { name: "heuristic", start: () => chooseByRule };

/** Repairs the constraints, then spends their slack on a lower elongation, and submits when no move helps. */
export function chooseByRule(readings: Readings): Action {
  const { budget_remaining: budget, score, best_low_fidelity_score: bestScore } = readings;
  if (budget === 1) return { intent: "submit" };
  if (readings.evaluation_failed || (budget === 2 && (bestScore ?? 0) > score)) return { intent: "restore_best" };

  const [best] = KNOB_MOVES.flatMap((move) => forecast(readings, move) ?? []).sort(
    (a, b) => a.excess - b.excess || a.elongation - b.elongation,
  );
  if (!best) return { intent: "submit" };
  if (!readings.constraints_satisfied) return best.move;
  const isGain = best.excess === 0 && best.elongation < readings.max_elongation;
  return isGain ? best.move : { intent: "submit" };
}

/** Undefined for a move that changes nothing, or that closes the hole in the torus. */
function forecast({ params, constraints, max_elongation }: Readings, move: KnobMove): Forecast | undefined {
  const knob = move.parameter;
  const knobs = params as Knobs;
  const target = clamp(knobs[knob] + changeOf(move), KNOB_RANGES[knob]);
  const change = target - knobs[knob];
  if (change === 0 || innerRadius({ ...knobs, [knob]: target }) < SMALLEST_HOLE) return undefined;
  const after = (name: string, value: number): number => value * Math.exp(SLOPES[name][knob] * change);
  let excess = 0;
  for (const { name, value, relation, limit } of constraints) {
    const over = relation === "<=" ? after(name, value) - limit : limit - after(name, value);
    excess += Math.max(0, over / Math.abs(limit) + SAFETY);
  }
  return { move, excess, elongation: after("max_elongation", max_elongation) };
}
