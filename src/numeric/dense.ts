// Small dense linear algebra. Matrices are row-major arrays, and take their width from the vectors beside them.

export function dot(a: Float64Array, b: Float64Array): number {
  let total = 0;
  for (let index = 0; index < a.length; index++) total += a[index] * b[index];
  return total;
}

export function norm(a: Float64Array): number {
  return Math.sqrt(dot(a, a));
}

/** target += factor · source, over the length of `source`. */
export function addScaled(target: Float64Array, factor: number, source: Float64Array): Float64Array {
  for (let index = 0; index < source.length; index++) target[index] += factor * source[index];
  return target;
}

export function rowOf(matrix: Float64Array, width: number, row: number): Float64Array {
  return matrix.subarray(row * width, (row + 1) * width);
}

export function multiply(matrix: Float64Array, vector: Float64Array): Float64Array {
  const width = vector.length;
  return new Float64Array(matrix.length / width).map((_, row) => dot(vector, rowOf(matrix, width, row)));
}

export function multiplyTransposed(matrix: Float64Array, vector: Float64Array): Float64Array {
  const width = matrix.length / vector.length;
  const product = new Float64Array(width);
  for (let row = 0; row < vector.length; row++) {
    if (vector[row] !== 0) addScaled(product, vector[row], rowOf(matrix, width, row));
  }
  return product;
}

export function identity(size: number, diagonal = 1): Float64Array {
  const matrix = new Float64Array(size * size);
  for (let index = 0; index < size; index++) matrix[index * (size + 1)] = diagonal;
  return matrix;
}

/** Adds Σ weights[k] · vectors[k] · vectors[k]ᵀ to the lower triangle of a square matrix. */
export function addOuterProducts(matrix: Float64Array, vectors: Float64Array[], weights: ArrayLike<number>): void {
  const size = Math.sqrt(matrix.length);
  const zero = new Float64Array(size);
  // Four at a time, since passes over the matrix are what costs.
  for (let k = 0; k < vectors.length; k += 4) {
    const [a, b = zero, c = zero, d = zero] = vectors.slice(k, k + 4);
    const [wa, wb, wc, wd] = [0, 1, 2, 3].map((offset) => weights[k + offset] ?? 0);
    for (let row = 0; row < size; row++) {
      const fa = wa * a[row];
      const fb = wb * b[row];
      const fc = wc * c[row];
      const fd = wd * d[row];
      for (let column = 0, at = row * size; column <= row; column++, at++) {
        matrix[at] += fa * a[column] + fb * b[column] + fc * c[column] + fd * d[column];
      }
    }
  }
}

/** Copies the lower triangle over the upper. */
export function symmetrize(matrix: Float64Array): Float64Array {
  const size = Math.sqrt(matrix.length);
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < row; column++) matrix[column * size + row] = matrix[row * size + column];
  }
  return matrix;
}

/** A pivot that rounding has brought below this share of its diagonal entry is raised to it. */
const LEAST_PIVOT = 1e-14;

/** Factors the lower triangle of a positive definite matrix in place, and returns a solver. */
export function cholesky(matrix: Float64Array): (right: Float64Array) => Float64Array {
  const size = Math.sqrt(matrix.length);
  for (let row = 0; row < size; row++) {
    for (let column = 0; column <= row; column++) {
      const at = row * size + column;
      let rest = matrix[at];
      for (let i = row * size, j = column * size; i < at; i++, j++) rest -= matrix[i] * matrix[j];
      if (column < row) matrix[at] = rest / matrix[column * (size + 1)];
      else matrix[at] = Math.sqrt(Math.max(rest, LEAST_PIVOT * matrix[at]));
    }
  }
  return (right) => {
    const x = right.slice();
    for (let row = 0; row < size; row++) {
      for (let column = 0; column < row; column++) x[row] -= matrix[row * size + column] * x[column];
      x[row] /= matrix[row * (size + 1)];
    }
    for (let row = size - 1; row >= 0; row--) {
      x[row] /= matrix[row * (size + 1)];
      for (let column = 0; column < row; column++) x[column] -= matrix[row * size + column] * x[row];
    }
    return x;
  };
}
