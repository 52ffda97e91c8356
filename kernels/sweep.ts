// One pass from the axis to the boundary, for the forces or for the averages.
import { averageCells } from "./averages";
import { filterConstraint } from "./constraint";
import { fillForces } from "./forces";
import { completePlane, fillCells } from "./geometry";
import { getDouble, LANES, putLane } from "./lanes";
import {
  angles,
  CELL_ROOT_S,
  CONSTRAINT_WEIGHT,
  carried,
  cells,
  cellsPerLane,
  DRIVE,
  FORCE_BYTES,
  firstSurface,
  forceRecords,
  mirrorOf,
  OWNED,
  ownsCell,
  PRESSURE,
  planes,
  points,
  ROOT_S,
  radial,
  rowBytes,
  S,
  SURFACE_BYTES,
  surfaceAt,
} from "./layout";
import { fromAngles, toAngles } from "./poloidal";
import { gatherBoundary, gatherStep, prepareAxis, scatterStep } from "./rows";
import { clearAmplitudes, fromPlanes, rememberBoundary, toPlanes } from "./toroidal";

let pressures: i32 = 0;
let drives: i32 = 0;
let constraintWeights: i32 = 0;
let phiPrime: f64 = 0;
let currentDriven: bool = false;

export function setProfiles(pressure: i32, drive: i32, constraintWeight: i32, flux: f64, byCurrent: bool): void {
  pressures = pressure;
  drives = drive;
  constraintWeights = constraintWeight;
  phiPrime = flux;
  currentDriven = byCurrent;
}

function describeSurface(step: i32): void {
  for (let lane = 0; lane < LANES; lane++) {
    const s = f64(firstSurface(lane) + step) / f64(cells);
    putLane(radial, S, lane, s);
    putLane(radial, ROOT_S, lane, Math.sqrt(s));
  }
}

function describeCell(step: i32): void {
  describeSurface(step);
  for (let lane = 0; lane < LANES; lane++) {
    const cell = min(firstSurface(lane) + step, cells - 1);
    const owned = ownsCell(lane, step) ? 1.0 : 0.0;
    putLane(radial, CELL_ROOT_S, lane, Math.sqrt((f64(cell) + 0.5) / f64(cells)));
    putLane(radial, OWNED, lane, owned);
    putLane(radial, PRESSURE, lane, owned * getDouble(pressures, cell));
    putLane(radial, DRIVE, lane, getDouble(drives, cell));
    putLane(radial, CONSTRAINT_WEIGHT, lane, owned * getDouble(constraintWeights, cell));
  }
}

function buildSurface(state: i32, step: i32): void {
  const surface = surfaceAt(step);
  const previous = surfaceAt(step + 1);
  describeSurface(step);
  gatherStep(state, step, abs(phiPrime));
  toPlanes();
  for (let k = 0; k < planes; k++) {
    toAngles(surface, k);
    completePlane(surface, previous, k);
    if (mirrorOf(k) !== k) completePlane(surface, previous, mirrorOf(k));
  }
}

function buildFirstSurface(state: i32): void {
  prepareAxis(state);
  clearAmplitudes();
  memory.fill(surfaceAt(1), 0, points * SURFACE_BYTES);
  buildSurface(state, 0);
}

function buildCell(state: i32, step: i32): bool {
  buildSurface(state, step + 1);
  describeCell(step);
  return fillCells(surfaceAt(step), surfaceAt(step + 1), phiPrime, currentDriven);
}

export function measure(state: i32, averages: i32): bool {
  buildFirstSurface(state);
  for (let step = 0; step < cellsPerLane; step++) {
    if (!buildCell(state, step)) return false;
    averageCells(surfaceAt(step), surfaceAt(step + 1), step, averages);
  }
  return true;
}

export function computeForces(state: i32, force: i32): bool {
  memory.fill(force, 0, (cells + 1) * rowBytes);
  memory.fill(carried, 0, points * FORCE_BYTES);
  gatherBoundary(state);
  rememberBoundary();
  buildFirstSurface(state);
  for (let step = 0; step <= cellsPerLane; step++) {
    // A lane's last surface has no cell of its own: the stale one counts for nothing, since no lane owns it.
    if (step === cellsPerLane) describeCell(step);
    else if (!buildCell(state, step)) return false;
    const inner = surfaceAt(step);
    const outer = surfaceAt(step + 1);
    filterConstraint(inner);
    for (let k = 0; k < planes; k++) {
      const isOwnMirror = mirrorOf(k) === k;
      const mirrorRecords = isOwnMirror ? forceRecords : forceRecords + angles * FORCE_BYTES;
      fillForces(inner, outer, k, forceRecords);
      if (!isOwnMirror) fillForces(inner, outer, mirrorOf(k), mirrorRecords);
      fromAngles(forceRecords, mirrorRecords, k);
    }
    fromPlanes();
    scatterStep(force, step, abs(phiPrime));
  }
  return true;
}
