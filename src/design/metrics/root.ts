const STEP_TOLERANCE = 1e-12;
const DIFFERENCE_STEP = 1.5e-8;
const MAX_EVALUATIONS = 400;
/** Steps in a row, and fresh slopes in a row, that may gain next to nothing. */
const MAX_IDLE_STEPS = 10;
const MAX_IDLE_SLOPES = 5;

/**
 * Powell's hybrid method in one unknown: secant steps inside a trust region. Where there are several roots, or
 * none, the answer depends on the method, and this is the benchmark's. Without a root it ends near a minimum of |f|.
 */
export function findRoot(f: (x: number) => number, start: number): number {
  let x = start;
  let value = f(x);
  const freshSlope = (): number => (f(x + DIFFERENCE_STEP) - value) / DIFFERENCE_STEP;
  let slope = freshSlope();
  let isSlopeFresh = true;
  let steepest = Math.abs(slope);
  let radius = 100 * (Math.abs(start) || 1 / steepest);
  let [successes, failures, idleSteps, idleSlopes] = [0, 0, 0, 0];

  for (let count = 0; count < MAX_EVALUATIONS && value !== 0; count++) {
    const step = Math.max(-radius, Math.min(radius, -value / slope));
    if (!(Math.abs(step) > STEP_TOLERANCE)) break;
    if (x === start) radius = Math.abs(step);
    const next = f(x + step);
    const gain = Math.abs(next) < Math.abs(value) ? 1 - (next / value) ** 2 : -1;
    const agreement = gain / (1 - (1 + (slope * step) / value) ** 2);

    const isPoor = agreement < 0.1;
    successes = isPoor ? 0 : successes + 1;
    failures = isPoor ? failures + 1 : 0;
    if (isPoor) radius /= 2;
    else if (Math.abs(agreement - 1) <= 0.1) radius = 2 * Math.abs(step);
    else if (agreement >= 0.5 || successes > 1) radius = Math.max(radius, 2 * Math.abs(step));

    slope = (next - value) / step;
    if (agreement >= 1e-4) [x, value] = [x + step, next];
    idleSteps = gain >= 1e-3 ? 0 : idleSteps + 1;
    idleSlopes = gain >= 0.1 ? 0 : idleSlopes + Number(isSlopeFresh);
    if (idleSteps === MAX_IDLE_STEPS || idleSlopes === MAX_IDLE_SLOPES) break;

    isSlopeFresh = failures === 2;
    if (isSlopeFresh) {
      slope = freshSlope();
      // The region is measured in units of the steepest slope seen.
      radius *= Math.min(1, steepest / Math.abs(slope));
      steepest = Math.max(steepest, Math.abs(slope));
    }
  }
  return x;
}

/** The root of a rising function between two bounds, by halving. */
export function bisect(f: (x: number) => number, from: number, to: number): number {
  let [low, high] = [from, to];
  for (let middle = (low + high) / 2; high - low > 1e-15 * (1 + Math.abs(middle)); middle = (low + high) / 2) {
    if (f(middle) < 0) low = middle;
    else high = middle;
  }
  return (low + high) / 2;
}
