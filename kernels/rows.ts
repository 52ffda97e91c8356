// Moves coefficients between the state, which has a row of doubles for each surface, and the lanes.
import { add, get, getPair, LANES, laneAddress, put, putPair, sub, VECTOR } from "./lanes";
import {
  axisRow,
  cells,
  coefficients,
  componentBytes,
  firstSurface,
  harmonics,
  mpol,
  PAIR_BYTES,
  rowBytes,
} from "./layout";

const LAMBDA = 2;

/** The axis has only m = 0 of R and Z. It takes m = 1, and m = 0 of λ, from the first surface. */
export function prepareAxis(state: i32): void {
  const modeBytes = harmonics * VECTOR;
  memory.fill(axisRow, 0, rowBytes);
  for (let component = 0; component <= LAMBDA; component++) {
    const start = component * componentBytes;
    memory.copy(axisRow + start, state + rowBytes + start, 2 * modeBytes);
    if (component !== LAMBDA) memory.copy(axisRow + start, state + start, modeBytes);
  }
}

function oddScale(j: i32): f64 {
  return Math.sqrt(f64(cells) / f64(max(j, 1)));
}

/** Loads surface j into a lane. With `asChange`, R and Z are the change from surface j − 1. */
function gatherLane(state: i32, lane: i32, j: i32, asChange: bool, lambdaScale: f64): void {
  let row = j === 0 ? axisRow : state + j * rowBytes;
  let before = j <= 1 ? axisRow : state + (j - 1) * rowBytes;
  let target = laneAddress(coefficients, lane);
  const modeBytes = harmonics * VECTOR;
  const odd = oddScale(j);
  const oddBefore = oddScale(j - 1);
  for (let component = 0; component <= LAMBDA; component++) {
    const own = component === LAMBDA ? lambdaScale : 1.0;
    const subtracted = asChange && component !== LAMBDA ? 1.0 : 0.0;
    for (let m = 0; m < mpol; m++) {
      const scale = f64x2.splat(m & 1 ? own * odd : own);
      const scaleBefore = f64x2.splat(m & 1 ? subtracted * oddBefore : subtracted);
      const end = row + modeBytes;
      do {
        putPair(target, f64x2.sub(f64x2.mul(scale, v128.load(row)), f64x2.mul(scaleBefore, v128.load(before))));
        row += VECTOR;
        before += VECTOR;
        target += PAIR_BYTES;
      } while (row < end);
    }
  }
}

/** The state holds the sum and the difference of R and Z for the sin ζ part of m = 1. */
function undoGauge(): void {
  for (let n = 0; n < harmonics; n++) {
    const ofR = coefficients + (harmonics + n) * PAIR_BYTES;
    const ofZ = ofR + mpol * harmonics * PAIR_BYTES;
    const sum = get(ofR, 1);
    const difference = get(ofZ, 1);
    put(ofR, 1, add(sum, difference));
    put(ofZ, 1, sub(sum, difference));
  }
}

export function gatherStep(state: i32, step: i32, lambdaScale: f64): void {
  for (let lane = 0; lane < LANES; lane++) gatherLane(state, lane, firstSurface(lane) + step, step > 0, lambdaScale);
  undoGauge();
}

export function gatherBoundary(state: i32): void {
  for (let lane = 0; lane < LANES; lane++) gatherLane(state, lane, cells, false, 0);
  undoGauge();
}

/** Adds each lane's forces to its surface. Where two lanes meet, each brings one cell's share. */
export function scatterStep(force: i32, step: i32, lambdaScale: f64): void {
  const modeBytes = harmonics * VECTOR;
  for (let lane = 0; lane < LANES; lane++) {
    const j = firstSurface(lane) + step;
    const odd = oddScale(j);
    let row = force + j * rowBytes;
    let source = laneAddress(coefficients, lane);
    for (let component = 0; component <= LAMBDA; component++) {
      const own = component === LAMBDA ? lambdaScale : 1.0;
      for (let m = 0; m < mpol; m++) {
        const scale = f64x2.splat(m & 1 ? own * odd : own);
        const end = row + modeBytes;
        do {
          v128.store(row, f64x2.add(v128.load(row), f64x2.mul(scale, getPair(source))));
          row += VECTOR;
          source += PAIR_BYTES;
        } while (row < end);
      }
    }
  }
}
