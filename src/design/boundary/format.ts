import { type Boundary, extentOf } from "./boundary.ts";

export const BOUNDARY_LIMITS = {
  /** The largest m, and the largest |n|. */
  modeNumber: 24,
  fieldPeriods: 100,
  /** In metres. */
  coefficient: 1e6,
} as const;

const TABLES = ["r_cos", "z_sin"] as const;

/** The first way in which the arrays break ConStellaration's format or our limits, by key and cause. */
export function findFormatFault(boundary: Boundary): string | undefined {
  const { n_field_periods: nfp } = boundary;
  if (!Number.isInteger(nfp) || nfp < 1 || nfp > BOUNDARY_LIMITS.fieldPeriods) {
    return `n_field_periods: must be a whole number from 1 to ${BOUNDARY_LIMITS.fieldPeriods}, not ${nfp}`;
  }
  return findShapeFault(boundary) ?? findValueFault(boundary);
}

function findShapeFault(boundary: Boundary): string | undefined {
  const rows = boundary.r_cos.length;
  if (rows === 0) return "r_cos: has no rows";
  const columns = boundary.r_cos[0].length;
  if (boundary.z_sin.length !== rows) return `z_sin: has ${boundary.z_sin.length} rows, but r_cos has ${rows}`;
  for (const key of TABLES) {
    const m = boundary[key].findIndex((row) => row.length !== columns);
    if (m >= 0) return `${key}[${m}]: has ${boundary[key][m].length} columns, but r_cos[0] has ${columns}`;
  }
  if (columns % 2 === 0) return `r_cos: has ${columns} columns, but needs an odd count, with n = 0 in the middle`;
  const { m, n } = extentOf(boundary);
  const limit = BOUNDARY_LIMITS.modeNumber;
  if (m > limit || n > limit) return `r_cos: has modes up to m = ${m} and |n| = ${n}, past the limit of ${limit}`;
  return undefined;
}

function findValueFault(boundary: Boundary): string | undefined {
  const middle = extentOf(boundary).n;
  for (const key of TABLES) {
    for (const [m, row] of boundary[key].entries()) {
      const column = row.findIndex((value) => !(Math.abs(value) <= BOUNDARY_LIMITS.coefficient));
      if (column < 0) continue;
      return `${key}[${m}][${column}]: must be finite and within the limit of ±${BOUNDARY_LIMITS.coefficient}, not ${row[column]}`;
    }
    // At m = 0, a negative n repeats a positive one, and the sine of n = 0 is nothing.
    const firstFree = key === "r_cos" ? middle : middle + 1;
    const column = boundary[key][0].slice(0, firstFree).findIndex((value) => value !== 0);
    if (column >= 0) return `${key}[0][${column}]: must be 0 by stellarator symmetry (m = 0, n = ${column - middle})`;
  }
  return undefined;
}
