import { type ClearancePromise, printedRounding } from "./promise.ts";
import { longestInterval, minus } from "./rounding.ts";
import { gap, gapToPoint, type Run, type Spot } from "./trace.ts";

export interface Motion {
  tooFast?: Spot;
  goalMissed?: Spot;
  /** Where a run went past the slate's horizon or step limit. */
  outsideLimits?: Spot;
  /** The sample whose reading puts the robot nearest the hazard, and the most that its clearance can have been. */
  closest?: Spot & { atMost: number };
}

export function inspectMotion(runs: readonly Run[], promise: ClearancePromise, blur: number): Motion {
  const { slate, noise, radius } = promise;
  const motion: Motion = {};
  for (const run of runs) {
    const last = run.t.length - 1;
    motion.tooFast ??= findSpeeding(run, promise, blur);
    for (let k = 0; slate && k < last; k++) {
      const moved = minus(gap(run, k, run, k + 1), 2 * blur);
      if (moved > slate.max_step || k >= slate.horizon) motion.outsideLimits ??= { run, index: k + 1 };
    }
    if (slate && gapToPoint(run, last, slate.goal) > slate.goal_radius) motion.goalMissed ??= { run, index: last };
    const index = lowestReading(run.readings[0]);
    // The two negations turn the downward rounding of `minus` upward.
    const distance = -minus(-run.readings[0][index], noise) / Math.min(1, promise.lipschitz);
    const atMost = -minus(radius, distance + blur);
    if (atMost < (motion.closest?.atMost ?? Number.POSITIVE_INFINITY)) motion.closest = { run, index, atMost };
  }
  return motion;
}

/** Position error can hide the speed of each single step, so spans of 2, 4, 8 … steps are tested too. */
function findSpeeding(run: Run, promise: ClearancePromise, blur: number): Spot | undefined {
  const { max_speed } = promise;
  if (max_speed === null) return undefined;
  for (let span = 1; span < run.t.length; span *= 2) {
    for (let index = span; index < run.t.length; index++) {
      const moved = minus(gap(run, index - span, run, index), 2 * blur);
      if (moved > max_speed * longestInterval(run, index - span, index) + printedRounding(promise))
        return { run, index };
    }
  }
  return undefined;
}

function lowestReading(readings: Float64Array): number {
  let lowest = 0;
  for (let k = 1; k < readings.length; k++)
    if (readings[k] < readings[lowest] || Number.isNaN(readings[lowest])) lowest = k;
  return lowest;
}
