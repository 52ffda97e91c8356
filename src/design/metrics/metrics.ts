import type { Boundary } from "../boundary/boundary.ts";
import { sampledTriangularity } from "../boundary/triangularity.ts";
import type { Equilibrium } from "../equilibrium/types.ts";
import { elongations } from "./elongation.ts";
import { iotaAt, mirrorRatio, vacuumWell } from "./field.ts";
import { fluxCompression } from "./flux-compression.ts";
import { extremes } from "./fourier.ts";
import { type CostlyMetric, type Metrics, UndefinedMetric } from "./names.ts";
import { qi } from "./qi.ts";
import { scaleLengths } from "./scale-length.ts";
import { plasmaSize } from "./size.ts";

/** Part of every cache key. Raise it whenever a change moves a metric, or what counts as a valid boundary. */
export const METRICS_VERSION = 1;

/** The radial stencils and splines need this many surfaces. */
export const LEAST_SURFACES = 5;

export interface Measurement {
  metrics: Metrics;
  /** Why a costly metric that was asked for is missing. */
  undefinedMetrics: Partial<Record<CostlyMetric, string>>;
}

const COSTLY: Record<CostlyMetric, (equilibrium: Equilibrium) => number> = {
  qi,
  flux_compression_in_regions_of_bad_curvature: fluxCompression,
};

/** The benchmark's metrics. Triangularity comes from the boundary as given, and the rest from the equilibrium. */
export function measure(
  equilibrium: Equilibrium,
  boundary: Boundary,
  costly: readonly CostlyMetric[] = [],
): Measurement {
  const { aspectRatio } = plasmaSize(equilibrium);
  const edgeIota = iotaAt(equilibrium, "edge");
  const metrics: Metrics = {
    aspect_ratio: aspectRatio,
    ...(edgeIota !== 0 && { aspect_ratio_over_edge_rotational_transform: aspectRatio / edgeIota }),
    max_elongation: extremes(elongations(equilibrium)).max,
    axis_rotational_transform_over_n_field_periods: iotaAt(equilibrium, "axis") / equilibrium.nfp,
    edge_rotational_transform_over_n_field_periods: edgeIota / equilibrium.nfp,
    axis_magnetic_mirror_ratio: mirrorRatio(equilibrium, "axis"),
    edge_magnetic_mirror_ratio: mirrorRatio(equilibrium, "edge"),
    average_triangularity: sampledTriangularity(boundary),
    vacuum_well: vacuumWell(equilibrium),
    minimum_normalized_magnetic_gradient_scale_length: extremes(scaleLengths(equilibrium)).min,
  };
  const undefinedMetrics: Measurement["undefinedMetrics"] = {};
  for (const name of costly) {
    try {
      const value = COSTLY[name](equilibrium);
      if (!Number.isFinite(value)) throw new UndefinedMetric("it is not a number");
      metrics[name] = value;
    } catch (error) {
      if (!(error instanceof UndefinedMetric)) throw error;
      undefinedMetrics[name] = error.message;
    }
  }
  return { metrics, undefinedMetrics };
}
