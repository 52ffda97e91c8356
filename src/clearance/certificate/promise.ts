import { z } from "zod";
import { validate } from "../../core/input/schema.ts";
import { formatVersion } from "../../core/input/version.ts";
import { MAX_MAGNITUDE } from "./trace.ts";

const FORMAT_VERSION = 1;

const amount = z.number().min(0).max(MAX_MAGNITUDE);
const point = z.array(z.number()).min(2).max(3);

/** The registered task: where the runs start, and what they must achieve. */
const SLATE = z.strictObject({
  starts: z.array(point).min(1),
  goal: point,
  goal_radius: amount,
  horizon: z.int().min(0),
  max_step: amount,
});

/** What the user promises of the sensor, the motion and the scene. The keys are those of the promise file. */
export const PROMISE = z.strictObject({
  version: formatVersion(FORMAT_VERSION),
  margin: amount,
  noise: amount,
  lipschitz: amount.min(1 / MAX_MAGNITUDE, "must be above zero").default(1),
  radius: amount.default(0),
  position_error: amount.default(0),
  max_speed: amount.nullable().default(null),
  shared_scene: z.boolean().default(true),
  decoys: z.boolean().default(false),
  max_dropout: amount.max(1).default(1),
  max_stale: z.int().min(0).nullable().default(null),
  max_delay: z.int().min(0).default(0),
  probe_offset: amount.default(0),
  curvature_radius: amount.nullable().default(null),
  slate: SLATE.nullable().default(null),
});

export type ClearancePromise = z.output<typeof PROMISE>;
export type PromiseInput = z.input<typeof PROMISE>;
export type Slate = z.output<typeof SLATE>;

export function parsePromise(value: unknown): ClearancePromise {
  return validate(PROMISE, value);
}

/** How much of a discrepancy, as a share of the margin, counts as the rounding of a log's digits. */
const PRINTED_ROUNDING = 1e-3;

export function printedRounding(promise: ClearancePromise): number {
  return PRINTED_ROUNDING * promise.margin;
}
