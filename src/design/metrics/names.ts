/** ConStellaration 0.2.6's metrics, under its names and definitions. */
export interface Metrics {
  aspect_ratio: number;
  /** Missing where the edge transform is zero. */
  aspect_ratio_over_edge_rotational_transform?: number;
  max_elongation: number;
  axis_rotational_transform_over_n_field_periods: number;
  edge_rotational_transform_over_n_field_periods: number;
  axis_magnetic_mirror_ratio: number;
  edge_magnetic_mirror_ratio: number;
  average_triangularity: number;
  vacuum_well: number;
  minimum_normalized_magnetic_gradient_scale_length: number;
  /** Only where the problem needs it. */
  qi?: number;
  /** Only where the problem needs it. */
  flux_compression_in_regions_of_bad_curvature?: number;
}

export type MetricName = keyof Metrics;

/** Computed only on request. */
export const COSTLY_METRICS = ["qi", "flux_compression_in_regions_of_bad_curvature"] as const;
export type CostlyMetric = (typeof COSTLY_METRICS)[number];

export const METRIC_NAMES = [
  "aspect_ratio",
  "aspect_ratio_over_edge_rotational_transform",
  "max_elongation",
  "axis_rotational_transform_over_n_field_periods",
  "edge_rotational_transform_over_n_field_periods",
  "axis_magnetic_mirror_ratio",
  "edge_magnetic_mirror_ratio",
  "average_triangularity",
  "vacuum_well",
  "minimum_normalized_magnetic_gradient_scale_length",
  ...COSTLY_METRICS,
] as const satisfies readonly MetricName[];

/** A metric's definition gives no value for this equilibrium. The benchmark raises an error in the same place. */
export class UndefinedMetric extends Error {}
