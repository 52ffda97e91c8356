import type { Result } from "../episode/result.ts";
import type { Position, Reward } from "./reward.ts";

/** Multiples of this add without rounding, so the shaping of an episode sums to exactly zero. */
const GRAIN = 2 ** -24;

/** From −1 to 1: below zero by the violation, above it by the score. */
function merit({ feasible, score, feasibility }: Result): number {
  const value = feasible ? score : -feasibility;
  return Math.round(value / (1 + Math.abs(value)) / GRAIN) * GRAIN;
}

/** Within ±2, and zero at the start and at the end. */
export function potential({ ending, current, initial }: Position): number {
  return ending ? 0 : merit(current) - merit(initial);
}

/** The return is the high-fidelity score of the submitted design, and zero without one, whatever the path. */
export const verified: Reward = {
  name: "verified",
  termNames: ["verified_score", "shaping"],
  terms: ({ kind, before, after }) => ({
    verified_score: kind === "submit" ? after.current.score : 0,
    shaping: potential(after) - potential(before),
  }),
};
