import type { Engine } from "../design/equilibrium/engine.ts";
import { solveEquilibrium } from "../design/equilibrium/solve.ts";
import type { Equilibrium, EquilibriumInput, SolverOptions } from "../design/equilibrium/types.ts";
import type { Random } from "../numeric/random.ts";

/** A small stellarator with a helical axis, which solves in a few milliseconds. */
export function smallStellarator(changes: Partial<EquilibriumInput> = {}): EquilibriumInput {
  return {
    nfp: 3,
    mpol: 4,
    ntor: 2,
    rCos: [
      [0, 1, 0.08],
      [0, 0.2, -0.05],
      [0, 0.01, 0.005],
    ],
    zSin: [
      [0, 0, -0.08],
      [0, 0.2, 0.05],
      [0, 0.01, 0],
    ],
    stages: [{ ns: 9, ftol: 1e-16, maxIterations: 5000 }],
    delt: 0.7,
    tcon0: 1,
    phiEdge: 0.12,
    pressure: { profile: { kind: "power-series", coefficients: [1, -1] }, scale: 2000 },
    drive: { kind: "current", total: 0, profile: { kind: "power-series", coefficients: [1] }, quantity: "derivative" },
    ...changes,
  };
}

export function solved(input: EquilibriumInput, options?: SolverOptions): Equilibrium {
  const outcome = solveEquilibrium(input, options);
  if (!outcome.converged) throw new Error(`${outcome.cause}: ${outcome.message}`);
  return outcome.equilibrium;
}

/** Moves every coefficient that a state uses, by little enough to keep the surfaces nested. */
export function roughen({ mesh, buffers }: Engine, random: Random): void {
  const { grid } = mesh;
  for (let i = 0; i < mesh.size; i++) {
    const [j, place] = [Math.floor(i / grid.rowLength), i % grid.rowLength];
    const [m, n] = [grid.poloidalNumber(place), (place >> 1) % (grid.ntor + 1)];
    const isSineOfZeta = place % 2 === 1;
    const isSineOfTheta = place < grid.rowLength / 3 === isSineOfZeta;
    if ((isSineOfZeta && n === 0) || (isSineOfTheta && m === 0) || (j === 0 && m > 0)) continue;
    buffers.state[i] += (random.uniform(-1, 1) * 0.004 * mesh.step) / (1 + m + n) ** 2;
  }
}

/** The largest difference, as a share of the largest expected value. */
export function relativeError(actual: ArrayLike<number>, expected: ArrayLike<number>): number {
  let [difference, size] = [0, Number.MIN_VALUE];
  for (let i = 0; i < Math.max(actual.length, expected.length); i++) {
    difference = Math.max(difference, Math.abs(actual[i] - expected[i]));
    size = Math.max(size, Math.abs(expected[i]));
  }
  return difference / size;
}
