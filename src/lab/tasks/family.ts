// Which task a seed picks is part of each environment's version: changing a number here needs a new id.
import type { Knobs } from "../../design/boundary/knobs.ts";
import { Random } from "../../numeric/random.ts";
import { roundTo } from "../spaces/design.ts";
import type { TaskSet, Thresholds } from "./options.ts";

export interface Draw {
  start: Knobs;
  fieldPeriods: number;
  /** The share by which the cross-section narrows at the ends of a period, and widens in its middle. */
  mirror?: number;
  budget: number;
  /** Missing where the benchmark's own bounds apply. */
  thresholds?: Thresholds;
}

const CLASSIC_STARTS: Knobs[] = [
  { aspect_ratio: 3.6, elongation: 1.4, rotational_transform: 1.5, triangularity_scale: 0.55 },
  { aspect_ratio: 3.4, elongation: 1.4, rotational_transform: 1.6, triangularity_scale: 0.55 },
  { aspect_ratio: 3.8, elongation: 1.4, rotational_transform: 1.5, triangularity_scale: 0.55 },
];
export const CLASSIC_SEEDS: number = CLASSIC_STARTS.length;

/** By field periods, the usual bound on the edge transform per period. */
const USUAL_TRANSFORM: Record<number, number> = { 2: 0.225, 3: 0.295, 4: 0.32 };
const USUAL_TRIANGULARITY = -0.47;
/** A task that asks for more triangularity asks for less transform, so that all are about equally hard. */
const TRANSFORM_PER_TRIANGULARITY = 1.2;
export const FAMILY_FIELD_PERIODS: readonly number[] = Object.keys(USUAL_TRANSFORM).map(Number);
const HELD_OUT_SHARE = 0.1;
const DECIMALS = 6;

/** A task of P1. */
export function drawGeometric(set: TaskSet, seed: number): Draw {
  if (set === "classic") return { start: CLASSIC_STARTS[seed % CLASSIC_SEEDS], fieldPeriods: 3, budget: 6 };
  return drawFrom(set, new Random("geometric", set, seed), (random) => {
    const fieldPeriods = random.pick(FAMILY_FIELD_PERIODS);
    const deviation = onGrid(random, [-0.03, 0.03], 0.005);
    const transform = USUAL_TRANSFORM[fieldPeriods] + TRANSFORM_PER_TRIANGULARITY * deviation;
    return {
      start: {
        aspect_ratio: onGrid(random, [3.2, 3.8], 0.05),
        elongation: onGrid(random, [1.2, 1.8], 0.05),
        rotational_transform: onGrid(random, [1.2, 1.6], 0.05),
        triangularity_scale: onGrid(random, [0.4, 0.6], 0.01),
      },
      fieldPeriods,
      budget: onGrid(random, [5, 8], 1),
      thresholds: {
        aspect_ratio: onGrid(random, [3.3, 3.8], 0.05),
        average_triangularity: roundTo(USUAL_TRIANGULARITY + deviation, DECIMALS),
        edge_iota_over_nfp: onGrid(random, [transform - 0.015, transform + 0.015], 0.001),
      },
    };
  });
}

/** A start for P2 or P3: a slender rotating ellipse with a magnetic mirror, without which `qi` is undefined. */
export function drawSlender(set: TaskSet, seed: number): Draw {
  const draw = (random: Random): Draw => ({
    start: {
      aspect_ratio: onGrid(random, [7.5, 9], 0.05),
      elongation: onGrid(random, [2.7, 3.3], 0.01),
      rotational_transform: onGrid(random, [0.48, 0.55], 0.01),
      triangularity_scale: 0,
    },
    fieldPeriods: onGrid(random, [3, 4], 1),
    mirror: onGrid(random, [0.07, 0.1], 0.001),
    budget: 64,
  });
  if (set === "classic") return drawFrom("train", new Random("slender", set, seed % CLASSIC_SEEDS), draw);
  return drawFrom(set, new Random("slender", set, seed), draw);
}

/** A task's own content decides its side of the split, so no training seed can ever repeat a held-out task. */
export function isHeldOut(draw: Draw): boolean {
  return new Random(JSON.stringify(draw)).uniform() < HELD_OUT_SHARE;
}

function drawFrom(set: TaskSet, random: Random, draw: (random: Random) => Draw): Draw {
  for (;;) {
    const candidate = draw(random);
    if (isHeldOut(candidate) === (set === "held_out")) return candidate;
  }
}

function onGrid(random: Random, [low, high]: [number, number], spacing: number): number {
  return roundTo(low + spacing * random.integer(Math.round((high - low) / spacing) + 1), DECIMALS);
}
