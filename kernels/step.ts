// What happens to the forces in Fourier space, always in double precision. A vector here is one mode's pair of
// coefficients. Sums of squares of R, Z and λ go to three doubles at `result`.
import { DOUBLE, getDouble, VECTOR } from "./lanes";
import { cells, componentBytes, harmonics, rowBytes } from "./layout";

function total(pair: v128): f64 {
  return f64x2.extract_lane(pair, 0) + f64x2.extract_lane(pair, 1);
}

function sumSquares(force: i32, result: i32): void {
  const stride = componentBytes;
  const end = force + (cells + 1) * rowBytes;
  let ofR = f64x2.splat(0);
  let ofZ = ofR;
  let ofLambda = ofR;
  for (let row = force; row < end; row += rowBytes) {
    for (let pair = row; pair < row + stride; pair += VECTOR) {
      const r = v128.load(pair);
      const z = v128.load(pair + stride);
      const lambda = v128.load(pair + 2 * stride);
      ofR = f64x2.add(ofR, f64x2.mul(r, r));
      ofZ = f64x2.add(ofZ, f64x2.mul(z, z));
      ofLambda = f64x2.add(ofLambda, f64x2.mul(lambda, lambda));
    }
  }
  store<f64>(result, total(ofR));
  store<f64>(result + DOUBLE, total(ofZ));
  store<f64>(result + 2 * DOUBLE, total(ofLambda));
}

/** The address of R's coefficient of sin θ sin nζ. Z's partner lies one component further. */
function gaugeAddress(force: i32, j: i32, n: i32): i32 {
  return force + j * rowBytes + (harmonics + n) * VECTOR + DOUBLE;
}

/** Drops the forces on what cannot move, and turns those on m = 1 into forces on its sum and difference. */
export function keepFreeForces(force: i32, gaugeFrozen: bool, result: i32): void {
  const modeBytes = harmonics * VECTOR;
  memory.fill(force + modeBytes, 0, componentBytes - modeBytes);
  memory.fill(force + componentBytes + modeBytes, 0, 2 * componentBytes - modeBytes);
  memory.fill(force + cells * rowBytes, 0, 2 * componentBytes);
  for (let j = 1; j < cells; j++) {
    for (let n = 0; n < harmonics; n++) {
      const address = gaugeAddress(force, j, n);
      const onR = load<f64>(address);
      const onZ = load<f64>(address + componentBytes);
      store<f64>(address, Math.SQRT1_2 * (onR + onZ));
      store<f64>(address + componentBytes, gaugeFrozen ? 0 : Math.SQRT1_2 * (onR - onZ));
    }
  }
  sumSquares(force, result);
}

function scaleGauge(force: i32, gaugeScale: i32): void {
  for (let j = 1; j < cells; j++) {
    for (let n = 0; n < harmonics; n++) {
      const address = gaugeAddress(force, j, n);
      store<f64>(address, load<f64>(address) * getDouble(gaugeScale, 2 * j));
      store<f64>(address + componentBytes, load<f64>(address + componentBytes) * getDouble(gaugeScale, 2 * j + 1));
    }
  }
}

/** Both coefficients of a pair share a factor, so a factor's offset is half the pair's. */
function factorAt(factors: i32, offset: i32): v128 {
  return v128.load64_splat(factors + (offset >> 1));
}

export function precondition(
  force: i32,
  lower: i32,
  inversePivot: i32,
  upper: i32,
  gaugeScale: i32,
  result: i32,
): void {
  const stride = rowBytes;
  const shapeBytes = 2 * componentBytes;
  const size = (cells + 1) * stride;
  scaleGauge(force, gaugeScale);
  for (let row: i32 = 0; row < size; row += stride) {
    // The axis has nothing inside it, and λ is not coupled radially.
    const coupledEnd = row === 0 ? row : row + shapeBytes;
    for (let offset = row; offset < coupledEnd; offset += VECTOR) {
      const pair = force + offset;
      const rest = f64x2.sub(v128.load(pair), f64x2.mul(factorAt(lower, offset), v128.load(pair - stride)));
      v128.store(pair, f64x2.mul(rest, factorAt(inversePivot, offset)));
    }
    for (let offset = coupledEnd; offset < row + stride; offset += VECTOR) {
      v128.store(force + offset, f64x2.mul(v128.load(force + offset), factorAt(inversePivot, offset)));
    }
  }
  for (let j = cells - 2; j >= 0; j--) {
    const row = j * stride;
    for (let offset = row; offset < row + shapeBytes; offset += VECTOR) {
      const pair = force + offset;
      v128.store(pair, f64x2.sub(v128.load(pair), f64x2.mul(factorAt(upper, offset), v128.load(pair + stride))));
    }
  }
  sumSquares(force, result);
}

export function advance(state: i32, velocity: i32, force: i32, keep: f64, push: f64, timeStep: f64): void {
  const size = (cells + 1) * rowBytes;
  const keeps = f64x2.splat(keep);
  const pushes = f64x2.splat(push);
  const timeSteps = f64x2.splat(timeStep);
  for (let offset: i32 = 0; offset < size; offset += VECTOR) {
    const kept = f64x2.mul(keeps, v128.load(velocity + offset));
    const speed = f64x2.add(kept, f64x2.mul(pushes, v128.load(force + offset)));
    v128.store(velocity + offset, speed);
    v128.store(state + offset, f64x2.add(v128.load(state + offset), f64x2.mul(timeSteps, speed)));
  }
}

export function addScaled(target: i32, source: i32, scale: f64): void {
  const size = (cells + 1) * rowBytes;
  const scales = f64x2.splat(scale);
  for (let offset = 0; offset < size; offset += VECTOR) {
    v128.store(target + offset, f64x2.add(v128.load(target + offset), f64x2.mul(scales, v128.load(source + offset))));
  }
}
