// A primal-dual interior-point method with Mehrotra's corrector, for small convex quadratic programs
// with quadratic constraints.
import { addOuterProducts, addScaled, cholesky, dot, multiply, norm } from "./dense.ts";

/** constant + slope·x + ½ xᵀ·curvature·x. The curvature is positive semidefinite. */
export interface Quadratic {
  constant: number;
  slope: Float64Array;
  curvature?: Float64Array;
}

export interface ConvexSolution {
  x: Float64Array;
  /** One for each constraint. */
  multipliers: Float64Array;
}

const MAX_ITERATIONS = 60;
const TOLERANCE = 1e-8;
/** A step goes this share of the way to where a slack or a multiplier would vanish. */
const BOUNDARY_SHARE = 0.99;
/** Curved constraints need the iterates kept away from the boundary until they are nearly met. */
const LEAST_CENTRING = 0.02;

interface Direction {
  x: Float64Array;
  slacks: Float64Array;
  multipliers: Float64Array;
}

/** Minimises the objective where every constraint is at most zero. The problem should be scaled to about one. */
export function solveConvex(objective: Quadratic, constraints: Quadratic[], start: Float64Array): ConvexSolution {
  const x = start.slice();
  const slacks = Float64Array.from(constraints, (constraint) => Math.max(1, -expand(constraint, x).value));
  const multipliers = slacks.map((slack) => 1 / slack);
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    const rows = constraints.map((constraint) => expand(constraint, x));
    const gradients = rows.map(({ gradient }) => gradient);
    const excess = slacks.map((slack, row) => rows[row].value + slack);
    const imbalance = expand(objective, x).gradient.slice();
    for (const [row, gradient] of gradients.entries()) addScaled(imbalance, multipliers[row], gradient);
    const gap = dot(slacks, multipliers);
    if (gap < TOLERANCE && Math.max(norm(excess), norm(imbalance)) < Math.sqrt(TOLERANCE) / 10) break;

    const matrix = objective.curvature?.slice() ?? new Float64Array(x.length ** 2);
    for (const [row, { curvature }] of constraints.entries()) {
      if (curvature) addScaled(matrix, multipliers[row], curvature);
    }
    const stiffness = multipliers.map((multiplier, row) => multiplier / slacks[row]);
    addOuterProducts(matrix, gradients, stiffness);
    const solve = cholesky(matrix);
    /** The Newton step towards slack · multiplier = target. */
    const towards = (targets: Float64Array): Direction => {
      const pull = targets.map((target, row) => target / slacks[row] - multipliers[row]);
      const right = imbalance.map((value) => -value);
      for (const [row, gradient] of gradients.entries()) {
        addScaled(right, -pull[row] - stiffness[row] * excess[row], gradient);
      }
      const step = solve(right);
      const bySlacks = excess.map((value, row) => -value - dot(gradients[row], step));
      return {
        x: step,
        slacks: bySlacks,
        multipliers: pull.map((value, row) => value - stiffness[row] * bySlacks[row]),
      };
    };
    const reach = (direction: Direction): number =>
      Math.min(longestStep(slacks, direction.slacks), longestStep(multipliers, direction.multipliers));

    const predictor = towards(new Float64Array(slacks.length));
    const predicted = Math.min(1, reach(predictor));
    const target = (Math.max(LEAST_CENTRING, (1 - predicted) ** 2) * gap) / slacks.length;
    const step = towards(predictor.slacks.map((slack, row) => target - predicted * slack * predictor.multipliers[row]));
    const length = Math.min(1, BOUNDARY_SHARE * reach(step));
    if (!Number.isFinite(length * norm(step.x))) break;
    addScaled(x, length, step.x);
    addScaled(slacks, length, step.slacks);
    addScaled(multipliers, length, step.multipliers);
  }
  return { x, multipliers };
}

function expand({ constant, slope, curvature }: Quadratic, x: Float64Array): { value: number; gradient: Float64Array } {
  const linear = constant + dot(slope, x);
  if (!curvature) return { value: linear, gradient: slope };
  const bend = multiply(curvature, x);
  const value = linear + dot(bend, x) / 2;
  return { value, gradient: addScaled(bend, 1, slope) };
}

function longestStep(positive: Float64Array, change: Float64Array): number {
  let longest = Number.POSITIVE_INFINITY;
  for (let index = 0; index < positive.length; index++) {
    if (change[index] < 0) longest = Math.min(longest, -positive[index] / change[index]);
  }
  return longest;
}
