import { z } from "zod";
import type { Knobs } from "../../design/boundary/knobs.ts";
import { PROBLEM_NAMES, type ProblemName } from "../../design/problems/problem.ts";
import { KNOB_RANGES, type KnobName } from "../spaces/knobs.ts";
import { ENVIRONMENT_IDS, type EnvironmentId } from "../spaces/space.ts";

export const TASK_SETS = ["classic", "train", "held_out"] as const;
export type TaskSet = (typeof TASK_SETS)[number];

/** P1's bounds, under the names of the observation. */
export interface Thresholds {
  aspect_ratio: number;
  average_triangularity: number;
  edge_iota_over_nfp: number;
}

export interface ResetOptions {
  /** Picks the task. The default is 0, and the classic tasks take it modulo 3. */
  seed?: number | null;
  /** The default is `classic`. */
  task?: TaskSet | null;
  /** `verified` (the default), `v0`, `v1`, `v2` or the name of a reward of your own. */
  reward?: string | null;
  /** The default is `knobs-v1`, and `fourier-v1` for P2, P3 or a `boundary`. */
  env?: EnvironmentId | null;
  /** The default is `p1`. */
  problem?: ProblemName | null;
  episode_id?: string | null;
  /** This and the keys below replace what the seed picked. */
  budget?: number | null;
  thresholds?: Partial<Thresholds> | null;
  field_periods?: number | null;
  params?: Partial<Knobs> | null;
  /** A start for `fourier-v1`, as `design check` reads it. */
  boundary?: unknown;
}

export const MAX_BUDGET = 256;
const MAX_FIELD_PERIODS = 8;
const MAX_ID_LENGTH = 255;

const knob = (name: KnobName) => z.number().min(KNOB_RANGES[name][0]).max(KNOB_RANGES[name][1]);

const SHAPE = {
  // Trainers draw seeds of 64 bits, which are past JavaScript's safe integers.
  seed: z.number().min(0).refine(Number.isInteger, "expected a whole number").nullish(),
  task: z.enum(TASK_SETS).nullish(),
  reward: z.string().nullish(),
  env: z.enum(ENVIRONMENT_IDS).nullish(),
  problem: z.enum(PROBLEM_NAMES).nullish(),
  episode_id: z.string().max(MAX_ID_LENGTH).nullish(),
  budget: z.int().min(1).max(MAX_BUDGET).nullish(),
  thresholds: z
    .strictObject({
      aspect_ratio: z.number().positive(),
      average_triangularity: z.number().refine((bound) => bound !== 0, "must not be 0, since violations are relative"),
      edge_iota_over_nfp: z.number().positive(),
    })
    .partial()
    .nullish(),
  field_periods: z.int().min(1).max(MAX_FIELD_PERIODS).nullish(),
  params: z
    .strictObject({
      aspect_ratio: knob("aspect_ratio"),
      elongation: knob("elongation"),
      rotational_transform: knob("rotational_transform"),
      triangularity_scale: knob("triangularity_scale"),
    })
    .partial()
    .nullish(),
  boundary: z.unknown().optional(),
};

/** Drops other keys, since trainers pass whole rows of their data set to a reset. */
export const RESET_OPTIONS: z.ZodType<ResetOptions> = z.object(SHAPE);

export function unknownOptions(options: object): string[] {
  return Object.keys(options).filter((key) => !Object.hasOwn(SHAPE, key));
}
