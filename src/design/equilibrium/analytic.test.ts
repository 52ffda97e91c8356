// Solov'ev's tokamak: ψ = ψ₁ s on the surfaces R² = R₀² + c √s cos θ, Z = b √s sin θ. With the vacuum field
// chosen so that F ∝ √(R₀⁴ − c² s), the transform is 2 everywhere and s is also the normalised toroidal flux.
import { expect, test } from "vitest";
import { solved } from "../../testing/equilibria.ts";
import { MU_0 } from "./mesh.ts";

const [R0, c, b, psi] = [4, 6, 1, 0.5];
const MODES = 9;

function solovev(ns, drive = { kind: "iota", profile: { kind: "power-series", coefficients: [2] } }) {
  const angles = Array.from({ length: 64 }, (_, i) => (2 * Math.PI * i) / 64);
  const rCos = Array.from({ length: MODES }, (_, m) => {
    const sum = angles.reduce(
      (total, theta) => total + Math.sqrt(R0 ** 2 + c * Math.cos(theta)) * Math.cos(m * theta),
      0,
    );
    return [((m === 0 ? 1 : 2) * sum) / angles.length];
  });
  return solved({
    nfp: 1,
    mpol: MODES,
    ntor: 0,
    rCos,
    zSin: [[0], [b]],
    stages: [{ ns, ftol: 1e-18, maxIterations: 20_000 }],
    delt: 0.7,
    tcon0: 1,
    phiEdge: Math.PI * psi,
    pressure: { profile: { kind: "power-series", coefficients: [1, -1] }, scale: (8 * psi ** 2) / (c ** 2 * MU_0) },
    drive,
  });
}

test("Solov'ev's equilibrium is approached at second order in the radial step", () => {
  const errors = [17, 33, 65].map((ns) => {
    const equilibrium = solovev(ns);
    const middle = (ns - 1) / 2;
    const outboard = equilibrium.rmnc(middle).reduce((sum, value) => sum + value);
    const s = (middle + 0.5) / (ns - 1);
    const field = ((2 * psi) / (b * c)) * Math.sqrt(R0 ** 4 - c ** 2 * s);
    return {
      surface: Math.abs(outboard - Math.sqrt(R0 ** 2 + c * Math.SQRT1_2)),
      field: Math.abs(equilibrium.field("bsubvmnc", middle)[0] - field),
      axis: Math.abs(equilibrium.rmnc(0)[0] - R0),
    };
  });
  for (const key of ["surface", "field"]) {
    expect(errors[2][key]).toBeLessThan(1e-6);
    expect(Math.log2(errors[0][key] / errors[2][key]) / 2, key).toBeGreaterThan(1.7);
  }
  // VMEC's treatment of the axis itself is of first order.
  expect(errors[2].axis).toBeLessThan(1e-4);
  expect(Math.log2(errors[0].axis / errors[2].axis) / 2).toBeCloseTo(1, 0);
});

test("prescribing a solution's current gives back its transform", () => {
  const byIota = solovev(17);
  const knots = [...byIota.iota.map((_, h) => (h + 0.5) / 16), 1];
  const values = [...byIota.iota.map((_, h) => (-2 * Math.PI * byIota.field("bsubumnc", h)[0]) / MU_0)];
  const total = values.at(-1);
  const profile = { kind: "line-segments", knots, values: [...values, total] };
  for (const iota of solovev(17, { kind: "current", quantity: "enclosed", total, profile }).iota) {
    expect(iota).toBeCloseTo(2, 6);
  }
});
