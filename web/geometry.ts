import type { Surface } from "../src/lab/physics/physics.ts";

/** R and Z of the boundary at a poloidal and a toroidal angle. */
export function boundaryPoint({ boundary }: Surface, theta: number, phi: number): { r: number; z: number } {
  const middle = (boundary.r_cos[0].length - 1) / 2;
  let r = 0;
  let z = 0;
  for (const [m, row] of boundary.r_cos.entries()) {
    for (const [column, coefficient] of row.entries()) {
      const angle = m * theta - (column - middle) * boundary.n_field_periods * phi;
      r += coefficient * Math.cos(angle);
      z += boundary.z_sin[m][column] * Math.sin(angle);
    }
  }
  return { r, z };
}

/** |B| there, or undefined for a design with no equilibrium. */
export function fieldStrength({ boundary, field }: Surface, theta: number, phi: number): number | undefined {
  return field?.coefficients.reduce(
    (total, coefficient, mode) =>
      total + coefficient * Math.cos(field.m[mode] * theta - field.n[mode] * boundary.n_field_periods * phi),
    0,
  );
}
