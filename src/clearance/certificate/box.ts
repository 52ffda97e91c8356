import type { Run } from "./trace.ts";

/** The least x, y and z, then the greatest. */
export type Box = [number, number, number, number, number, number];

const AXES = 3;

/** The box around the samples `from` to `to`, both included. */
export function boxAround(run: Run, from: number, to: number): Box {
  const box: Box = [0, 0, 0, 0, 0, 0];
  for (let axis = 0; axis < AXES; axis++) {
    const column = axis === 0 ? run.x : axis === 1 ? run.y : run.z;
    let least = column[from];
    let greatest = least;
    for (let k = from + 1; k <= to; k++) {
      if (column[k] < least) least = column[k];
      else if (column[k] > greatest) greatest = column[k];
    }
    box[axis] = least;
    box[axis + AXES] = greatest;
  }
  return box;
}

export function union(boxes: readonly Box[]): Box {
  const all: Box = [...boxes[0]];
  for (const box of boxes) {
    for (let axis = 0; axis < AXES; axis++) {
      all[axis] = Math.min(all[axis], box[axis]);
      all[axis + AXES] = Math.max(all[axis + AXES], box[axis + AXES]);
    }
  }
  return all;
}

export function longestSide(box: Box): number {
  return Math.max(box[3] - box[0], box[4] - box[1], box[5] - box[2]);
}

/** Grows a box by `padding`, then out to the lines of a grid, and counts its edges in cells. */
export function toCells(box: Box, padding: number, cell: number): Box {
  const down = (edge: number): number => Math.floor((edge - padding) / cell);
  const up = (edge: number): number => Math.ceil((edge + padding) / cell);
  return [down(box[0]), down(box[1]), down(box[2]), up(box[3]), up(box[4]), up(box[5])];
}

/** The least power of two that is at least `size`; 1 for nothing. Exact, so that every machine agrees. */
export function powerOfTwoAbove(size: number): number {
  if (!(size > 0 && Number.isFinite(size))) return 1;
  let power = 1;
  while (power < size) power *= 2;
  while (power / 2 >= size) power /= 2;
  return power;
}
