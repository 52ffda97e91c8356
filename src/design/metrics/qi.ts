// The distance of |B| from a quasi-isodynamic field (Goodman et al. 2023). Each field line's |B| is squashed into
// a single well and stretched to the full range; then all wells are given the same width at each level.
// Positions along a line are fractions of one field period.
import type { Equilibrium } from "../equilibrium/types.ts";
import { boozerSpectrum } from "./boozer.ts";
import { closedRange, extremes, type Series, sampleGrid } from "./fourier.ts";
import { UndefinedMetric } from "./names.ts";

const FIELD_LINES = 75;
const SAMPLES = 601;
const LEVELS = 401;
const RESIDUALS_PER_LINE = 2000;
/** Keeps the points of a moved well in strict order. */
const LEAST_GAP = 1e-12;

/** A well is where it meets each level: down the left wall to this index, then up the right wall. */
const BOTTOM = LEVELS - 1;
const WELL_POINTS = 2 * LEVELS - 1;
const WELL_LEVELS = closedRange(-1, 1, WELL_POINTS).map(Math.abs);

export function qi(equilibrium: Equilibrium): number {
  return sumOfSquares(qiResiduals(equilibrium));
}

/** `qi` is the sum of the squares of these, which run along each field line in turn. */
export function qiResiduals(equilibrium: Equilibrium): Float64Array {
  const outermost = equilibrium.ns - 2;
  // Start at the maximum of |B|, as the (0, 1) mode near the axis places it.
  const mirrorTerm = equilibrium.nyquistModes.m[1] === 0 ? equilibrium.field("bmnc", 1)[1] : 0;
  const spectrum = boozerSpectrum(equilibrium, outermost);
  return residualsOfField(spectrum, equilibrium.iota[outermost] / equilibrium.nfp, mirrorTerm < 0 ? Math.PI : 0);
}

/** The residuals of |B| in Boozer angles, over the field period that starts at `zetaStart`. */
export function residualsOfField(spectrum: Series, iotaPerPeriod: number, zetaStart: number): Float64Array {
  const lines = fieldLines(spectrum, iotaPerPeriod, zetaStart);
  const wells = lines.map(wellOf);
  const totalWeight = wells.reduce((total, { weight }) => total + weight, 0);
  const meanWidths = new Float64Array(LEVELS);
  for (const { points, weight } of wells) {
    for (let k = 0; k < LEVELS; k++)
      meanWidths[k] += (weight / totalWeight) * (points[WELL_POINTS - 1 - k] - points[k]);
  }
  const residuals = new Float64Array(FIELD_LINES * RESIDUALS_PER_LINE);
  for (const [index, { points }] of wells.entries()) {
    moveToWidths(points, meanWidths);
    writeResiduals(points, lines[index], residuals.subarray(index * RESIDUALS_PER_LINE));
  }
  return residuals;
}

export function sumOfSquares(values: Float64Array): number {
  let total = 0;
  for (let index = 0; index < values.length; index++) total += values[index] ** 2;
  return total;
}

/** |B| along each field line, rescaled so that all lines together span 0 to 1. */
function fieldLines(spectrum: Series, iotaPerPeriod: number, zetaStart: number): Float64Array[] {
  const alphas = closedRange(0, 2 * Math.PI, FIELD_LINES);
  const zetas = closedRange(zetaStart, zetaStart + 2 * Math.PI, SAMPLES);
  const grid = sampleGrid(spectrum, alphas, zetas, closedRange(0, 2 * Math.PI * iotaPerPeriod, SAMPLES));
  const { min, max } = extremes(grid);
  return Array.from(alphas, (_, index) => {
    const line = new Float64Array(SAMPLES);
    for (let sample = 0; sample < SAMPLES; sample++)
      line[sample] = (grid[sample * FIELD_LINES + index] - min) / (max - min);
    return line;
  });
}

function wellOf(line: Float64Array): { points: Float64Array; weight: number } {
  const lowest = line.indexOf(extremes(line).min);
  if (lowest <= 0 || lowest === SAMPLES - 1) {
    throw new UndefinedMetric("the minimum of |B| along a field line lies at an end of the field period");
  }
  const reshaped = new Float64Array(SAMPLES);
  const points = new Float64Array(WELL_POINTS);
  points[BOTTOM] = lowest / (SAMPLES - 1);
  for (const outward of [-1, 1]) {
    reshapeWall(line, lowest, outward, reshaped);
    findCrossings(reshaped, lowest, outward, points);
  }
  for (let sample = 0; sample < SAMPLES; sample++) reshaped[sample] = (reshaped[sample] - line[sample]) ** 2;
  return { points, weight: 1 / meanOfBestCubic(reshaped) };
}

/** Makes one side of the minimum flat outside its peak, falling inside it, and as tall as 0 to 1. */
function reshapeWall(line: Float64Array, lowest: number, outward: number, reshaped: Float64Array): void {
  const end = outward < 0 ? 0 : SAMPLES - 1;
  const peak = extremes(line.subarray(Math.min(end, lowest), Math.max(end, lowest) + 1)).max;
  const floor = line[lowest];
  let height = peak;
  let isPastPeak = false;
  for (let sample = end; sample !== lowest; sample -= outward) {
    isPastPeak ||= line[sample] === peak;
    if (isPastPeak) height = Math.min(height, line[sample]);
    reshaped[sample] = (height - floor) / (peak - floor);
  }
}

function findCrossings(reshaped: Float64Array, lowest: number, outward: number, points: Float64Array): void {
  let inner = lowest;
  for (let k = 1; k < LEVELS - 1; k++) {
    const level = k / (LEVELS - 1);
    while (reshaped[inner + outward] < level) inner += outward;
    const fraction = (level - reshaped[inner]) / (reshaped[inner + outward] - reshaped[inner]);
    points[BOTTOM + outward * k] = (inner + outward * fraction) / (SAMPLES - 1);
  }
  points[BOTTOM + outward * BOTTOM] = outward < 0 ? 0 : 1;
}

/** The weights that give the mean, over the whole line, of the least-squares cubic through its samples. */
const CUBIC_WEIGHTS = ((): Float64Array => {
  // Odd powers average to zero, which leaves the constant and the part of x² that is orthogonal to it.
  const squares = closedRange(-1, 1, SAMPLES).map((x) => x * x);
  const sampledMean = squares.reduce((total, square) => total + square) / SAMPLES;
  const centred = squares.map((square) => square - sampledMean);
  const scale = (1 / 3 - sampledMean) / sumOfSquares(centred);
  return centred.map((value) => 1 / SAMPLES + scale * value);
})();

function meanOfBestCubic(samples: Float64Array): number {
  let total = 0;
  for (let sample = 0; sample < SAMPLES; sample++) total += CUBIC_WEIGHTS[sample] * samples[sample];
  return total;
}

/** Gives each pair of points its width about its own middle, then slides any pair that sticks out back inside. */
function moveToWidths(points: Float64Array, widths: Float64Array): void {
  for (let left = 0, right = WELL_POINTS - 1; left <= BOTTOM; left++, right--) {
    let from = (points[left] + points[right] - widths[left]) / 2;
    if (left > 0) {
      if (from < points[left - 1]) from = points[left - 1] + LEAST_GAP;
      if (from + widths[left] > points[right + 1]) from = points[right + 1] - LEAST_GAP - widths[left];
      if (!(from >= points[left - 1])) throw new UndefinedMetric("the wells of |B| cannot be given one width");
    }
    points[left] = from;
    points[right] = from + widths[left];
  }
}

function writeResiduals(points: Float64Array, line: Float64Array, residuals: Float64Array): void {
  const norm = 1 / Math.sqrt(FIELD_LINES * RESIDUALS_PER_LINE);
  let k = 0;
  for (let index = 0; index < RESIDUALS_PER_LINE; index++) {
    const x = index / (RESIDUALS_PER_LINE - 1);
    while (k < WELL_POINTS - 2 && points[k + 1] <= x) k++;
    const along = Math.max(0, Math.min(1, (x - points[k]) / (points[k + 1] - points[k])));
    const target = WELL_LEVELS[k] + along * (WELL_LEVELS[k + 1] - WELL_LEVELS[k]);
    const position = x * (SAMPLES - 1);
    const sample = Math.min(SAMPLES - 2, Math.floor(position));
    residuals[index] = norm * (target - line[sample] - (position - sample) * (line[sample + 1] - line[sample]));
  }
}
