import type { Boundary } from "../design/boundary/boundary.ts";

/** Coefficients by their mode numbers, as in `{ "1,-2": 0.1 }` for m = 1 and n = −2. */
export type Terms = Record<string, number>;

export function boundaryWith(r: Terms, z: Terms, nfp = 3): Boundary {
  const modes = Object.keys({ ...r, ...z }).map((key) => key.split(",").map(Number));
  const rows = 1 + Math.max(...modes.map(([m]) => m));
  const middle = Math.max(1, ...modes.map(([, n]) => Math.abs(n)));
  const table = (terms: Terms): number[][] =>
    Array.from({ length: rows }, (_, m) =>
      Array.from({ length: 2 * middle + 1 }, (_, column) => terms[`${m},${column - middle}`] ?? 0),
    );
  return { r_cos: table(r), z_sin: table(z), n_field_periods: nfp };
}

/** A gently shaped stellarator, which solves quickly. */
export const ROTATING_ELLIPSE: Boundary = boundaryWith(
  { "0,0": 1, "0,1": 0.08, "1,0": 0.15, "1,1": -0.04 },
  { "0,1": -0.08, "1,0": 0.15, "1,1": 0.04 },
);

/** (R, Z) straight from the definition. */
export function pointOn(boundary: Boundary, theta: number, zeta: number): [number, number] {
  const middle = (boundary.r_cos[0].length - 1) / 2;
  let [r, z] = [0, 0];
  for (const [m, row] of boundary.r_cos.entries()) {
    for (const [column, value] of row.entries()) {
      const phase = m * theta - (column - middle) * zeta;
      r += value * Math.cos(phase);
      z += boundary.z_sin[m][column] * Math.sin(phase);
    }
  }
  return [r, z];
}
