import { mean, quantile } from "../../core/statistics.ts";
import { Random } from "../../numeric/random.ts";

/** A figure with its 95% confidence interval. */
export interface Interval {
  value: number;
  low: number;
  high: number;
}

const RESAMPLES = 2000;
const TAIL = 0.025;
const NORMAL_QUANTILE = 1.959964;

/** By the percentile bootstrap, since scores pile up at zero. Null for an empty sample. */
export function meanInterval(sample: readonly number[]): Interval | null {
  if (sample.length === 0) return null;
  const random = new Random("bootstrap");
  const means = Array.from({ length: RESAMPLES }, () => mean(sample.map(() => random.pick(sample))));
  return { value: mean(sample), low: quantile(means, TAIL), high: quantile(means, 1 - TAIL) };
}

/** Wilson's interval, which stays honest at none and at all. Null for no trials. */
export function shareInterval(successes: number, trials: number): Interval | null {
  if (trials === 0) return null;
  const value = successes / trials;
  const prior = NORMAL_QUANTILE ** 2 / trials;
  const centre = (value + prior / 2) / (1 + prior);
  const reach = Math.sqrt(prior * value * (1 - value) + prior ** 2 / 4) / (1 + prior);
  return { value, low: Math.max(0, centre - reach), high: Math.min(1, centre + reach) };
}
