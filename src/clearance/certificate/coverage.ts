import type { Box } from "./box.ts";
import { type ClearancePromise, printedRounding } from "./promise.ts";
import { gapToPoint, type Run, type Spot } from "./trace.ts";

const MAP_SIDE = 16;

export interface Coverage {
  /** Which cells of a 16 × 16 grid over the runs' extent in x and y hold a reading: a hexadecimal word for each row. */
  map: string;
  /** How many starts of the slate no run sets out from. */
  missingStarts: number;
  /** The start of a run that has no reading at all. */
  unread?: Spot;
}

export function measureCoverage(runs: readonly Run[], promise: ClearancePromise, extent: Box): Coverage {
  const rows = new Uint16Array(MAP_SIDE);
  const [left, bottom, , right, top] = extent;
  const perX = right > left ? MAP_SIDE / (right - left) : 0;
  const perY = top > bottom ? MAP_SIDE / (top - bottom) : 0;
  let unread: Spot | undefined;
  for (const run of runs) {
    let isRead = false;
    for (let k = 0; k < run.t.length; k++) {
      if (!Number.isFinite(run.readings[0][k])) continue;
      isRead = true;
      const column = Math.min(MAP_SIDE - 1, ((run.x[k] - left) * perX) | 0);
      rows[Math.min(MAP_SIDE - 1, ((run.y[k] - bottom) * perY) | 0)] |= 1 << column;
    }
    if (!isRead) unread ??= { run, index: 0 };
  }
  const map = Buffer.alloc(rows.byteLength);
  for (let row = 0; row < MAP_SIDE; row++) map.writeUInt16BE(rows[row], row * rows.BYTES_PER_ELEMENT);
  return { map: map.toString("hex"), missingStarts: countMissingStarts(runs, promise), unread };
}

/** Each start needs a run of its own, so that one run cannot stand in for a near neighbour's. */
function countMissingStarts(runs: readonly Run[], promise: ClearancePromise): number {
  const reach = promise.position_error + printedRounding(promise);
  const unclaimed = new Set(runs);
  let missing = 0;
  for (const start of promise.slate?.starts ?? []) {
    let nearest: Run | undefined;
    for (const run of unclaimed) {
      if (gapToPoint(run, 0, start) <= (nearest ? gapToPoint(nearest, 0, start) : reach)) nearest = run;
    }
    if (nearest) unclaimed.delete(nearest);
    else missing += 1;
  }
  return missing;
}
