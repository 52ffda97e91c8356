/** A place on the surface. `spread` is half the angle between the ends of a chord whose middle is at `theta`. */
export type Angles = [theta: number, spread: number, zeta: number];

/** What a function is like at the centre of a box. */
export interface Probe {
  /** Its distance from zero. */
  distance: number;
  /** How fast that distance changes along each angle. */
  slopes: Angles;
}

export interface ZeroSearch {
  probe(centre: Angles): Probe;
  /** Bounds on the size of the function's second derivatives, anywhere. */
  curvature: [Angles, Angles, Angles];
  /** The search covers the box from zero to these angles. */
  extent: Angles;
  /** A distance this small counts as zero. */
  tolerance: number;
}

export type SearchResult = { found: "zero"; at: Angles } | { found: "none" } | { found: "undecided" };

const MAX_BOXES = 400_000;
const AXES = [0, 1, 2] as const;

/**
 * Finds a zero of a smooth function, or proves that it has none. A box is dropped only when Taylor's theorem shows
 * that the function stays away from zero on all of it, so nothing can hide between samples.
 */
export function searchForZero({ probe, curvature, extent, tolerance }: ZeroSearch): SearchResult {
  const middle = extent.map((angle) => angle / 2) as Angles;
  const boxes = [{ centre: middle, half: middle, ...probe(middle) }];
  for (let count = 0; count < MAX_BOXES; count++) {
    const box = boxes.pop();
    if (!box) return { found: "none" };
    const { centre, half, distance, slopes } = box;
    if (!(distance > tolerance)) return { found: "zero", at: centre };

    let totalDrop = 0;
    let largestDrop = 0;
    let widest = 0;
    for (const axis of AXES) {
      const bend = curvature[axis][0] * half[0] + curvature[axis][1] * half[1] + curvature[axis][2] * half[2];
      const drop = half[axis] * (Math.abs(slopes[axis]) + bend / 2);
      totalDrop += drop;
      if (drop > largestDrop) [largestDrop, widest] = [drop, axis];
    }
    if (totalDrop < distance) continue;

    const childHalf: Angles = [...half];
    childHalf[widest] /= 2;
    // The child nearer to zero goes on top.
    for (const side of slopes[widest] > 0 ? [1, -1] : [-1, 1]) {
      const childCentre: Angles = [...centre];
      childCentre[widest] += side * childHalf[widest];
      const child = probe(childCentre);
      boxes.push({ centre: childCentre, half: childHalf, distance: child.distance, slopes: child.slopes });
    }
  }
  return { found: "undecided" };
}
