/** The value below which the share `q` of the sample lies, by linear interpolation; NaN for an empty sample. */
export function quantile(sample: ArrayLike<number>, q: number): number {
  if (sample.length === 0) return Number.NaN;
  const sorted = Float64Array.from(sample).sort();
  const position = q * (sorted.length - 1);
  const below = sorted[Math.floor(position)];
  return below + (sorted[Math.ceil(position)] - below) * (position % 1);
}

export function sum(sample: Iterable<number>): number {
  let total = 0;
  for (const value of sample) total += value;
  return total;
}

export function mean(sample: readonly number[] | Float64Array): number {
  return sum(sample) / sample.length;
}
