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
  /** Bounds on the size of the function's second derivatives, wherever the spread is at least this. */
  curvature(leastSpread: number): [Angles, Angles, Angles];
  /** The search covers the box from zero to these angles. */
  extent: Angles;
  /** A distance this small counts as zero. */
  tolerance: number;
}

export type SearchResult = { found: "zero"; at: Angles } | { found: "none" } | { found: "undecided" };

interface Box extends Probe {
  centre: Angles;
  half: Angles;
}

const MAX_BOXES = 150_000;

/**
 * Finds a zero of a smooth function, or proves that it has none. A box is dropped only when Taylor's theorem shows
 * that the function stays away from zero on all of it, so nothing can hide between samples.
 */
export function searchForZero({ probe, curvature, extent, tolerance }: ZeroSearch): SearchResult {
  const boxAt = (centre: Angles, half: Angles): Box => {
    const { distance, slopes } = probe(centre);
    return { centre, half, distance, slopes };
  };
  const middle: Angles = [extent[0] / 2, extent[1] / 2, extent[2] / 2];
  const boxes = new NearestFirst();
  boxes.add(boxAt(middle, middle));
  for (let count = 0; count < MAX_BOXES; count++) {
    const box = boxes.take();
    if (!box) return { found: "none" };
    const { centre, half } = box;
    if (!(box.distance > tolerance)) return { found: "zero", at: centre };
    const axis = axisToHalve(box, curvature(centre[1] - half[1]));
    if (axis === undefined) continue;
    const quarter = half[axis] / 2;
    const childHalf = half.with(axis, quarter) as Angles;
    boxes.add(boxAt(centre.with(axis, centre[axis] - quarter) as Angles, childHalf));
    boxes.add(boxAt(centre.with(axis, centre[axis] + quarter) as Angles, childHalf));
  }
  return { found: "undecided" };
}

/** The angle along which the function could fall furthest, or undefined if it cannot reach zero in the box. */
function axisToHalve({ half, distance, slopes }: Box, curvature: Angles[]): number | undefined {
  let totalDrop = 0;
  let largestDrop = 0;
  let widest = 0;
  for (let axis = 0; axis < half.length; axis++) {
    const bend = curvature[axis][0] * half[0] + curvature[axis][1] * half[1] + curvature[axis][2] * half[2];
    const drop = half[axis] * (Math.abs(slopes[axis]) + bend / 2);
    totalDrop += drop;
    if (drop <= largestDrop) continue;
    largestDrop = drop;
    widest = axis;
  }
  return totalDrop < distance ? undefined : widest;
}

/** A binary heap. Taking the box nearest to zero first finds a zero long before the rest is cleared. */
class NearestFirst {
  private readonly boxes: Box[] = [];

  add(box: Box): void {
    const { boxes } = this;
    let index = boxes.length;
    for (let parent = (index - 1) >> 1; index > 0 && box.distance < boxes[parent].distance; parent = (index - 1) >> 1) {
      boxes[index] = boxes[parent];
      index = parent;
    }
    boxes[index] = box;
  }

  take(): Box | undefined {
    const { boxes } = this;
    const last = boxes.pop();
    if (!last || boxes.length === 0) return last;
    const nearest = boxes[0];
    let index = 0;
    for (let child = 1; child < boxes.length; child = 2 * index + 1) {
      if (child + 1 < boxes.length && boxes[child + 1].distance < boxes[child].distance) child += 1;
      if (last.distance <= boxes[child].distance) break;
      boxes[index] = boxes[child];
      index = child;
    }
    boxes[index] = last;
    return nearest;
  }
}
