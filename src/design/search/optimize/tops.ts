// The benchmark's triangularity jumps whenever another sample becomes a cross-section's highest. Once the shape has
// settled, the search holds those samples in place, which makes the metric continuous.
import { mean } from "../../../core/statistics.ts";
import type { Boundary } from "../../boundary/boundary.ts";
import { sectionAt, valueAt } from "../../boundary/section.ts";
import { BENCHMARK_THETAS, SYMMETRY_PLANES, triangularityOfSamples } from "../../boundary/triangularity.ts";
import { extremes } from "../../metrics/fourier.ts";

/** The highest sample in each symmetry plane. */
export type Tops = readonly number[];

/** Heights are measured in this share of the section's height: about what the fifth sample from the top has lost. */
const HEIGHT_UNIT = 0.01;

function samples(boundary: Boundary, coordinate: "r" | "z"): Float64Array[] {
  return SYMMETRY_PLANES.map((zeta) => {
    const series = sectionAt(boundary, zeta)[coordinate];
    return BENCHMARK_THETAS.map((theta) => valueAt(series, theta));
  });
}

export function topsOf(boundary: Boundary): Tops {
  return samples(boundary, "z").map((heights) => heights.indexOf(extremes(heights).max));
}

export function triangularityAt(boundary: Boundary, tops: Tops): number {
  return mean(samples(boundary, "r").map((radii, plane) => triangularityOfSamples(radii, tops[plane])));
}

/** All negative while the tops stay the highest. */
export function rivalsOf(boundary: Boundary, tops: Tops): Float64Array {
  const rivals = samples(boundary, "z").flatMap((heights, plane) => {
    const top = heights[tops[plane]];
    return [...heights].toSpliced(tops[plane], 1).map((height) => (height - top) / (HEIGHT_UNIT * top));
  });
  return Float64Array.from(rivals);
}
