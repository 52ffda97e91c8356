// A stand-in for the solver that search and training may ask. No verdict, reward or reported figure comes from it.
import { z } from "zod";
import { InputError, type Place } from "../../core/errors.ts";
import { validate } from "../../core/input/schema.ts";
import { formatVersion } from "../../core/input/version.ts";
import { boundaryFromKnobs, type Knobs } from "../../design/boundary/knobs.ts";
import type { Metrics } from "../../design/metrics/names.ts";
import type { Design } from "../spaces/design.ts";
import { KNOB_NAMES, KNOB_RANGES } from "../spaces/knobs.ts";
import type { Fidelity, Solution } from "./physics.ts";
import { monomials, polynomialAt } from "./polynomial.ts";

export const MODEL_VERSION = 1;
export const MODEL_DEGREE = 4;

export const MODELLED_METRICS = [
  "aspect_ratio",
  "max_elongation",
  "average_triangularity",
  "edge_rotational_transform_over_n_field_periods",
  "vacuum_well",
] as const;

const METRIC_FIT = z.object({
  /** Over the monomials of the scaled knobs. */
  low: z.array(z.number()).max(
    monomials(
      KNOB_NAMES.map(() => 0),
      MODEL_DEGREE,
    ).length,
  ),
  /** What high fidelity adds, over the first of those monomials. */
  high_shift: z.array(z.number()).max(KNOB_NAMES.length + 1),
  leave_one_out_error: z.number(),
});

const MODEL = z.object({
  version: formatVersion(MODEL_VERSION),
  solver_version: z.int(),
  field_periods: z.record(
    z.string(),
    z.object({
      solves: z.int(),
      /** Solves fail where the boundary comes closer than this to the machine's centre line. */
      min_inner_radius: z.number(),
      metrics: z.record(z.enum(MODELLED_METRICS), METRIC_FIT),
    }),
  ),
});
export type ModelFile = z.infer<typeof MODEL>;

export type Model = (design: Design, fidelity: Fidelity) => Solution;

export function parseModel(json: unknown, place: Place = {}): Model {
  const fits = validate(MODEL, json, place).field_periods;
  return ({ knobs, fieldPeriods }, fidelity) => {
    const fit = fits[fieldPeriods];
    if (!knobs || !fit) {
      throw new InputError(`the fitted model covers the four knobs at ${Object.keys(fits).join(", ")} field periods`);
    }
    if (innerRadius(knobs) < fit.min_inner_radius) return { failure: "the model expects this solve to fail" };
    const terms = termsOf(knobs);
    const metrics: Partial<Metrics> = {};
    for (const name of MODELLED_METRICS) {
      const { low, high_shift } = fit.metrics[name];
      metrics[name] = polynomialAt(low, terms) + (fidelity === "high" ? polynomialAt(high_shift, terms) : 0);
    }
    return { metrics };
  };
}

export function termsOf(knobs: Knobs): number[] {
  return monomials(scaledKnobs(knobs), MODEL_DEGREE);
}

/** Each from −1 to 1 over its range. */
export function scaledKnobs(knobs: Knobs): number[] {
  return KNOB_NAMES.map((name) => {
    const [low, high] = KNOB_RANGES[name];
    return (2 * knobs[name] - low - high) / (high - low);
  });
}

/** R at θ = π, half a period round, which for these boundaries is its smallest. */
export function innerRadius(knobs: Knobs): number {
  const { r_cos } = boundaryFromKnobs(knobs);
  const middle = (r_cos[0].length - 1) / 2;
  let radius = 0;
  for (let m = 0; m < r_cos.length; m++) {
    for (let n = -middle; n <= middle; n++) radius += r_cos[m][n + middle] * ((m + n) % 2 === 0 ? 1 : -1);
  }
  return radius;
}
