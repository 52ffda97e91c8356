import type { MetricName, Metrics } from "../metrics/names.ts";
import { type Constraint, nameOf, type Objective, type Problem, quantityOf } from "./problem.ts";

export interface ConstraintResult {
  /** The metric with its transform, such as `log10(qi)`. */
  name: string;
  metric: MetricName;
  value: number;
  relation: "<=" | ">=";
  bound: number;
  /** The excess over the bound, divided by the constraint's scale. Negative inside the bound. */
  violation: number;
  tolerance: number;
  /** `tolerance − violation`. The constraint holds when this is not negative. */
  margin: number;
  satisfied: boolean;
}

export interface Assessment {
  constraints: ConstraintResult[];
  /** The largest violation, and at least 0. */
  feasibility: number;
  feasible: boolean;
  /** 0 unless feasible. */
  score: number;
}

/** The one definition of feasibility. A missing metric makes its constraint fail, and `feasibility` NaN. */
export function assess(problem: Problem, metrics: Partial<Metrics>): Assessment {
  const constraints = problem.constraints.map((constraint) => apply(constraint, problem.tolerance, metrics));
  const feasible = constraints.every(({ satisfied }) => satisfied);
  return {
    constraints,
    feasibility: Math.max(0, ...constraints.map(({ violation }) => violation)),
    feasible,
    score: feasible ? scoreOfSet(problem, [metrics]) : 0,
  };
}

function apply(constraint: Constraint, tolerance: number, metrics: Partial<Metrics>): ConstraintResult {
  const { metric, relation, bound, scale = Math.abs(bound) } = constraint;
  const value = quantityOf(constraint, metrics);
  const violation = (relation === "<=" ? value - bound : bound - value) / scale;
  const margin = tolerance - violation;
  const satisfied = violation <= tolerance;
  return { name: nameOf(constraint), metric, value, relation, bound, violation, tolerance, margin, satisfied };
}

/** The hypervolume that the designs dominate, feasible or not. With one objective, that is the best design's score. */
export function scoreOfSet(problem: Problem, designs: readonly Partial<Metrics>[]): number {
  const [first, second] = problem.objectives;
  const corners = designs.map((metrics) => ({
    width: first ? gain(first, metrics) : 1,
    height: second ? gain(second, metrics) : 1,
  }));
  let volume = 0;
  let covered = 0;
  for (const { width, height } of corners.sort((a, b) => b.width - a.width)) {
    if (height <= covered) continue;
    volume += width * (height - covered);
    covered = height;
  }
  return volume;
}

function gain(objective: Objective, metrics: Partial<Metrics>): number {
  const { goal, worst, best } = objective;
  const value = quantityOf(objective, metrics);
  const distance = goal === "maximize" ? value - worst : worst - value;
  if (!(distance > 0)) return 0;
  return best === undefined ? distance : Math.min(1, distance / Math.abs(best - worst));
}
