import { mean } from "../../core/statistics.ts";
import { closedRange, extremes } from "../metrics/fourier.ts";
import { bisect } from "../metrics/root.ts";
import type { Boundary } from "./boundary.ts";
import { derivativeOf, type PoloidalSeries, type Section, sectionAt, valueAt } from "./section.ts";

export const BENCHMARK_THETAS: Float64Array = closedRange(0, 2 * Math.PI, 201);
/** As ζ = nfp·φ. */
export const SYMMETRY_PLANES = [0, Math.PI] as const;
/** Points for each poloidal mode, when looking for a series' turning points. */
const BRACKETS_PER_MODE = 32;

/** The benchmark's value. Its top is the highest of 201 samples, and its centre counts θ = 0 twice. */
export function sampledTriangularity(boundary: Boundary): number {
  return overSymmetryPlanes(boundary, (section) => {
    const r = BENCHMARK_THETAS.map((theta) => valueAt(section.r, theta));
    const z = BENCHMARK_THETAS.map((theta) => valueAt(section.z, theta));
    return triangularityOfSamples(r, z.indexOf(extremes(z).max));
  });
}

export function triangularityOfSamples(r: Float64Array, top: number): number {
  const { min, max } = extremes(r);
  return (2 * (mean(r) - r[top])) / (max - min);
}

/** What the benchmark's value tends to with more and more samples. */
export function denseTriangularity(boundary: Boundary): number {
  return overSymmetryPlanes(boundary, (section) => {
    const { min, max } = extremes(turningPoints(section.r).map((theta) => valueAt(section.r, theta)));
    const candidates = turningPoints(section.z);
    const heights = candidates.map((theta) => valueAt(section.z, theta));
    const top = candidates[heights.indexOf(extremes(heights).max)];
    return (2 * (section.r.cos[0] - valueAt(section.r, top))) / (max - min);
  });
}

function overSymmetryPlanes(boundary: Boundary, triangularity: (section: Section) => number): number {
  return mean(SYMMETRY_PLANES.map((zeta) => triangularity(sectionAt(boundary, zeta))));
}

function turningPoints(series: PoloidalSeries): Float64Array {
  const slope = derivativeOf(series);
  // Off by half a step, since symmetry puts turning points exactly at 0 and π.
  const step = (2 * Math.PI) / (BRACKETS_PER_MODE * series.cos.length);
  const found: number[] = [];
  let before = valueAt(slope, -step / 2);
  for (let theta = step / 2; theta < 2 * Math.PI; theta += step) {
    const after = valueAt(slope, theta);
    const sign = before < 0 ? 1 : -1;
    if (before < 0 !== after < 0) found.push(bisect((angle) => sign * valueAt(slope, angle), theta - step, theta));
    before = after;
  }
  return Float64Array.from(found);
}
