import type { Boundary } from "./boundary.ts";

/** The four knobs of a rotating ellipse with a triangular term. They are nominal: the solved metrics differ. */
export interface Knobs {
  aspect_ratio: number;
  elongation: number;
  rotational_transform: number;
  triangularity_scale: number;
}

/** In the order that `--knobs` takes them. */
export const KNOB_NAMES = ["aspect_ratio", "elongation", "rotational_transform", "triangularity_scale"] as const;

export function boundaryFromKnobs(knobs: Knobs, nfp = 3): Boundary {
  const { aspect_ratio: aspect, elongation, rotational_transform: iota, triangularity_scale: triangularity } = knobs;
  // An empirical fit of the axis's excursion to the transform that it gives.
  const torsion = ((iota * aspect) / 1.2 - elongation + 1) / 10;
  const root = Math.sqrt(elongation);
  const circular = (1 / root + root) / (2 * aspect);
  const rotating = (1 / root - root) / (2 * aspect);
  return {
    r_cos: [
      [0, 0, 0, 1, torsion, 0, 0],
      [0, 0, 0, circular, rotating, 0, 0],
      [0, 0, 0, -triangularity * circular, 0, 0, 0],
      [0, 0, 0, 0, 0, 0, 0],
    ],
    z_sin: [
      [0, 0, 0, 0, -torsion, 0, 0],
      [0, 0, 0, circular, -rotating, 0, 0],
      [0, 0, 0, 0, 0, 0, 0],
      [0, 0, 0, 0, 0, 0, 0],
    ],
    n_field_periods: nfp,
  };
}
