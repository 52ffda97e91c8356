/** A smooth curve through at least three rising knots. */
export type Spline = (knots: number[], values: number[]) => (s: number) => number;

/** Akima's spline, which does not overshoot near a sudden change. */
export const akimaSpline: Spline = (knots, values) => {
  const padded = secants(knots, values);
  for (let extra = 0; extra < 2; extra++) {
    padded.unshift(2 * padded[0] - padded[1]);
    padded.push(2 * padded[padded.length - 1] - padded[padded.length - 2]);
  }
  const slopes = knots.map((_, i) => {
    const [farLeft, left, right, farRight] = padded.slice(i, i + 4);
    const [leftWeight, rightWeight] = [Math.abs(farRight - right), Math.abs(left - farLeft)];
    const total = leftWeight + rightWeight;
    return total === 0 ? (left + right) / 2 : (leftWeight * left + rightWeight * right) / total;
  });
  return hermite(knots, values, slopes);
};

/** The twice differentiable spline whose end slopes are those of parabolas through the last three knots. */
export const cubicSpline: Spline = (knots, values) => {
  const secant = secants(knots, values);
  const gap = secant.map((_, i) => knots[i + 1] - knots[i]);
  const last = knots.length - 1;
  const endSlope = (near: number, far: number): number =>
    secant[near] + ((secant[near] - secant[far]) * gap[near]) / (gap[near] + gap[far]);
  const slopes = [endSlope(0, 1)];
  const upper = [0];
  for (let i = 1; i < last; i++) {
    const pivot = 2 * (gap[i - 1] + gap[i]) - gap[i] * upper[i - 1];
    upper[i] = gap[i - 1] / pivot;
    slopes[i] = (3 * (gap[i] * secant[i - 1] + gap[i - 1] * secant[i]) - gap[i] * slopes[i - 1]) / pivot;
  }
  slopes[last] = endSlope(last - 1, last - 2);
  for (let i = last - 1; i > 0; i--) slopes[i] -= upper[i] * slopes[i + 1];
  return hermite(knots, values, slopes);
};

function secants(knots: number[], values: number[]): number[] {
  return knots.slice(1).map((knot, i) => (values[i + 1] - values[i]) / (knot - knots[i]));
}

function hermite(knots: number[], values: number[], slopes: number[]): (s: number) => number {
  return (s) => {
    const i = Math.max(
      0,
      knots.findLastIndex((knot, index) => knot <= s && index < knots.length - 1),
    );
    const gap = knots[i + 1] - knots[i];
    const t = (s - knots[i]) / gap;
    const rise = values[i + 1] - values[i];
    return values[i] + t * rise + t * (1 - t) * ((1 - t) * (gap * slopes[i] - rise) - t * (gap * slopes[i + 1] - rise));
  };
}
