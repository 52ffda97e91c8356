import { type Boundary, extentOf, type Mode, resizeBoundary } from "../boundary/boundary.ts";

/** One entry of `r_cos` or `z_sin`. */
export interface Coefficient extends Mode {
  table: "r_cos" | "z_sin";
}

/** Symmetry leaves row 0 only n ≥ 0 for R, and n > 0 for Z. */
export function exists({ table, m, n }: Coefficient): boolean {
  return m > 0 || n > 0 || (n === 0 && table === "r_cos");
}

export function valueIn(boundary: Boundary, { table, m, n }: Coefficient): number {
  return boundary[table][m]?.[n + extentOf(boundary).n] ?? 0;
}

/** The boundary with these coefficients set, grown as far as they need. */
export function withValues(base: Boundary, coefficients: readonly Coefficient[], values: ArrayLike<number>): Boundary {
  const extent = extentOf(base);
  for (const { m, n } of coefficients) {
    extent.m = Math.max(extent.m, m);
    extent.n = Math.max(extent.n, Math.abs(n));
  }
  const boundary = resizeBoundary(base, extent);
  for (const [index, { table, m, n }] of coefficients.entries()) {
    (boundary[table][m] as number[])[n + extent.n] = values[index];
  }
  return boundary;
}
