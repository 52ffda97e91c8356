import { expect, test } from "vitest";
import { relativeError, smallStellarator } from "../../testing/equilibria.ts";
import { linearize, solveNear } from "./nearby.ts";

const input = smallStellarator({ stages: [{ ns: 9, ftol: 1e-20, maxIterations: 5000 }] });
const { solution } = solveNear(input);

function moved(distance) {
  const rCos = input.rCos.map((row, m) =>
    row.map((value, column) => (m === 1 && column === 2 ? value + distance : value)),
  );
  return { ...input, rCos, phiEdge: input.phiEdge * (1 + distance) };
}

test("the result does not depend on the start, even one of another resolution", () => {
  const cold = solveNear(moved(0.005)).equilibrium;
  const other = solveNear({ ...input, mpol: 5, ntor: 1, stages: [{ ns: 6, ftol: 1e-8, maxIterations: 999 }] });
  for (const start of [solution, other.solution]) {
    expect(relativeError(solveNear(moved(0.005), start).equilibrium.iota, cold.iota)).toBeLessThan(1e-6);
  }
});

test("one Newton step gives the derivative that solving again gives", () => {
  const linear = linearize(input, solution);
  const slopes = (equilibrium, distance) => equilibrium.iota.map((iota, h) => (iota - linear.base.iota[h]) / distance);
  // Five inputs take both the tiled and the single-row path of the dense kernels.
  const stepped = linear.at(Array(5).fill(moved(1e-6)));
  const again = slopes(solveNear(moved(1e-4), solution).equilibrium, 1e-4);
  for (const equilibrium of stepped) expect(relativeError(slopes(equilibrium, 1e-6), again)).toBeLessThan(5e-3);
  expect(linear.at([moved(0.5)])).toEqual([undefined]);
  linear.release();
});

test("a linearization solves close inputs in a few steps, and far ones all the same", () => {
  const linear = linearize(input, solution);
  expect(linear.solve(moved(1e-4)).statistics.iterations).toBeLessThan(8);
  const far = moved(-0.03);
  expect(relativeError(linear.solve(far).equilibrium.iota, solveNear(far).equilibrium.iota)).toBeLessThan(1e-6);
  expect(() => linear.solve({ ...input, mpol: 5 })).toThrow("resolution");
  linear.release();
  expect(() => linear.at([input])).toThrow("released");
});
