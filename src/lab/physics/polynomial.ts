import { addOuterProducts, addScaled, cholesky, dot } from "../../numeric/dense.ts";

/** Every product of the variables up to a total degree, lowest degree first. */
export function monomials(variables: readonly number[], degree: number): number[] {
  const terms = [1];
  // Each term is extended only by its own last variable and later ones, so that no product comes twice.
  const lastVariable = [0];
  for (let power = 1, start = 0; power <= degree; power++) {
    const end = terms.length;
    for (let term = start; term < end; term++) {
      for (let variable = lastVariable[term]; variable < variables.length; variable++) {
        terms.push(terms[term] * variables[variable]);
        lastVariable.push(variable);
      }
    }
    start = end;
  }
  return terms;
}

/** The coefficients may stop short of the terms, for a polynomial of lower degree. */
export function polynomialAt(coefficients: readonly number[], terms: readonly number[]): number {
  let total = 0;
  for (let index = 0; index < coefficients.length; index++) total += coefficients[index] * terms[index];
  return total;
}

export interface Fit {
  coefficients: number[];
  /** The root mean square of each row's error when it is left out of the fit. */
  leaveOneOutError: number;
}

/** Least squares, by the normal equations. */
export function fitRows(table: readonly number[][], targets: readonly number[]): Fit {
  const rows = table.map((row) => Float64Array.from(row));
  const width = rows[0].length;
  const normal = new Float64Array(width * width);
  addOuterProducts(
    normal,
    rows,
    rows.map(() => 1),
  );
  const solve = cholesky(normal);
  const right = new Float64Array(width);
  for (const [index, row] of rows.entries()) addScaled(right, targets[index], row);
  const coefficients = solve(right);
  const errors = rows.map((row, index) => (targets[index] - dot(coefficients, row)) / (1 - dot(row, solve(row))));
  return { coefficients: [...coefficients], leaveOneOutError: Math.hypot(...errors) / Math.sqrt(rows.length) };
}
