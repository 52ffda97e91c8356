import { InputError } from "../../core/errors.ts";
import type { Knobs } from "../../design/boundary/knobs.ts";
import { SOLVER_VERSION } from "../../design/equilibrium/types.ts";
import type { Metrics } from "../../design/metrics/names.ts";
import { PROBLEMS } from "../../design/problems/problem.ts";
import { Random } from "../../numeric/random.ts";
import { knobDesign } from "../spaces/design.ts";
import { KNOB_NAMES, KNOB_RANGES } from "../spaces/knobs.ts";
import { innerRadius, MODEL_VERSION, MODELLED_METRICS, type ModelFile, termsOf } from "./model.ts";
import type { Fidelity, Physics } from "./physics.ts";
import { fitRows } from "./polynomial.ts";

export interface FitOptions {
  fieldPeriods: readonly number[];
  /** Low-fidelity solves for each number of field periods. */
  samples: number;
  onSolve?: (count: number) => void;
}

interface Sample {
  knobs: Knobs;
  metrics: Partial<Metrics> | undefined;
}

const HIGH_FIDELITY_SAMPLES = 16;
const SIGNIFICANT_DIGITS = 7;

export async function fitModel(physics: Physics, options: FitOptions): Promise<ModelFile> {
  const model: ModelFile = { version: MODEL_VERSION, solver_version: SOLVER_VERSION, field_periods: {} };
  let solves = 0;
  for (const fieldPeriods of options.fieldPeriods) {
    const solve = async (chosen: Knobs, fidelity: Fidelity): Promise<Sample> => {
      const design = knobDesign(chosen, fieldPeriods);
      const solution = await physics.solve(design, fidelity, PROBLEMS.p1);
      solves += 1;
      options.onSolve?.(solves);
      return { knobs: design.knobs, metrics: "metrics" in solution ? solution.metrics : undefined };
    };
    const random = new Random("fit", fieldPeriods);
    const low = await Promise.all(Array.from({ length: options.samples }, () => solve(drawKnobs(random), "low")));
    const solved = low.filter(({ metrics }) => metrics);
    const high = await Promise.all(solved.slice(0, HIGH_FIDELITY_SAMPLES).map(({ knobs }) => solve(knobs, "high")));
    const fits = MODELLED_METRICS.map((name) => [name, fitMetric(name, solved, high)]);
    model.field_periods[fieldPeriods] = {
      solves: low.length + high.length,
      min_inner_radius: shorten(failureRadius(low)),
      metrics: Object.fromEntries(fits),
    };
  }
  return model;
}

/** Denser towards the ends of each range, where a polynomial strays most and the best designs lie. */
function drawKnobs(random: Random): Knobs {
  const entries = KNOB_NAMES.map((name) => {
    const [low, high] = KNOB_RANGES[name];
    return [name, low + (high - low) * Math.sin(random.uniform(0, Math.PI / 2)) ** 2];
  });
  return Object.fromEntries(entries);
}

/** `high` holds the first designs of `low` again. */
function fitMetric(name: keyof Metrics, low: Sample[], high: Sample[]): object {
  const value = ({ metrics }: Sample): number => metrics?.[name] ?? Number.NaN;
  const shifts = high
    .map((sample, index) => ({ knobs: sample.knobs, shift: value(sample) - value(low[index]) }))
    .filter(({ shift }) => Number.isFinite(shift));
  const rows = low.map(({ knobs }) => termsOf(knobs));
  const linearRows = shifts.map(({ knobs }) => termsOf(knobs).slice(0, KNOB_NAMES.length + 1));
  if ([rows, linearRows].some((table) => table.length <= (table[0]?.length ?? 0))) {
    throw new InputError(
      `too few solves converged for a fit (${low.length} at low fidelity, ${shifts.length} at high)`,
    );
  }
  const fit = fitRows(rows, low.map(value));
  const shiftFit = fitRows(
    linearRows,
    shifts.map(({ shift }) => shift),
  );
  return {
    low: fit.coefficients.map(shorten),
    high_shift: shiftFit.coefficients.map(shorten),
    leave_one_out_error: shorten(fit.leaveOneOutError),
  };
}

/** The inner radius that parts failures from solves with the fewest mistakes. */
function failureRadius(samples: Sample[]): number {
  const points = samples.map(({ knobs, metrics }) => ({ radius: innerRadius(knobs), failed: !metrics }));
  const radii = points.map(({ radius }) => radius).sort((a, b) => a - b);
  const cuts = [0, ...radii.slice(1).map((radius, index) => (radius + radii[index]) / 2)];
  const mistakes = cuts.map((cut) => points.filter(({ radius, failed }) => radius < cut !== failed).length);
  return cuts[mistakes.indexOf(Math.min(...mistakes))];
}

function shorten(value: number): number {
  return Number(value.toPrecision(SIGNIFICANT_DIGITS));
}
