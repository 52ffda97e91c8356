// Dense row-major matrices of doubles, whose width is a multiple of four.
import { DOUBLE, VECTOR } from "./lanes";

/** Rows and columns of the tile that stays in registers. */
const TILE: i32 = 4;
const TILE_BYTES: i32 = TILE * DOUBLE;
/** Pivots eliminated together by `invert`. Its scratch memory needs PANEL + TILE columns. */
const PANEL: i32 = 32;

function scaleAdd(sum: v128, scale: v128, value: v128): v128 {
  return f64x2.add(sum, f64x2.mul(scale, value));
}

function addToRow(row: i32, scale: v128, left: v128, right: v128): void {
  v128.store(row, scaleAdd(v128.load(row), scale, left));
  v128.store(row + VECTOR, scaleAdd(v128.load(row + VECTOR), scale, right));
}

function multiplyTile(target: i32, rowBytes: i32, left: i32, depth: i32, packed: i32, scale: f64): void {
  const leftBytes = depth * DOUBLE;
  const end = packed + depth * TILE_BYTES;
  let left0 = f64x2.splat(0);
  let left1 = left0;
  let left2 = left0;
  let left3 = left0;
  let right0 = left0;
  let right1 = left0;
  let right2 = left0;
  let right3 = left0;
  for (let source = packed, entry = left; source < end; source += TILE_BYTES, entry += DOUBLE) {
    const first = v128.load(source);
    const second = v128.load(source + VECTOR);
    let factor = v128.load64_splat(entry);
    left0 = scaleAdd(left0, factor, first);
    right0 = scaleAdd(right0, factor, second);
    factor = v128.load64_splat(entry + leftBytes);
    left1 = scaleAdd(left1, factor, first);
    right1 = scaleAdd(right1, factor, second);
    factor = v128.load64_splat(entry + 2 * leftBytes);
    left2 = scaleAdd(left2, factor, first);
    right2 = scaleAdd(right2, factor, second);
    factor = v128.load64_splat(entry + 3 * leftBytes);
    left3 = scaleAdd(left3, factor, first);
    right3 = scaleAdd(right3, factor, second);
  }
  const scales = f64x2.splat(scale);
  addToRow(target, scales, left0, right0);
  addToRow(target + rowBytes, scales, left1, right1);
  addToRow(target + 2 * rowBytes, scales, left2, right2);
  addToRow(target + 3 * rowBytes, scales, left3, right3);
}

function addScaledRow(target: i32, source: i32, rowBytes: i32, scale: f64): void {
  const scales = f64x2.splat(scale);
  for (let offset = 0; offset < rowBytes; offset += TILE_BYTES) {
    addToRow(target + offset, scales, v128.load(source + offset), v128.load(source + offset + VECTOR));
  }
}

/** target += scale · left · right, where left is rows × depth and right is depth × width. */
export function multiplyAdd(
  target: i32,
  left: i32,
  right: i32,
  rows: i32,
  depth: i32,
  width: i32,
  scale: f64,
  scratch: i32,
): void {
  const rowBytes = width * DOUBLE;
  const tiledRows = rows - (rows % TILE);
  for (let column = 0; column < rowBytes && tiledRows > 0; column += TILE_BYTES) {
    for (let k = 0; k < depth; k++) {
      v128.store(scratch + k * TILE_BYTES, v128.load(right + k * rowBytes + column));
      v128.store(scratch + k * TILE_BYTES + VECTOR, v128.load(right + k * rowBytes + column + VECTOR));
    }
    for (let row = 0; row < tiledRows; row += TILE) {
      multiplyTile(target + row * rowBytes + column, rowBytes, left + row * depth * DOUBLE, depth, scratch, scale);
    }
  }
  for (let row = tiledRows; row < rows; row++) {
    for (let k = 0; k < depth; k++) {
      const factor = scale * load<f64>(left + (row * depth + k) * DOUBLE);
      addScaledRow(target + row * rowBytes, right + k * rowBytes, rowBytes, factor);
    }
  }
}

/** Gauss–Jordan steps for some pivots, among their own rows only. */
function eliminatePanel(matrix: i32, size: i32, first: i32, count: i32): void {
  const rowBytes = size * DOUBLE;
  for (let pivot = first; pivot < first + count; pivot++) {
    const pivotRow = matrix + pivot * rowBytes;
    const inverse = f64x2.splat(1 / load<f64>(pivotRow + pivot * DOUBLE));
    store<f64>(pivotRow + pivot * DOUBLE, 1);
    for (let pair = pivotRow; pair < pivotRow + rowBytes; pair += VECTOR) {
      v128.store(pair, f64x2.mul(inverse, v128.load(pair)));
    }
    for (let other = first; other < first + count; other++) {
      if (other === pivot) continue;
      const row = matrix + other * rowBytes;
      const factor = load<f64>(row + pivot * DOUBLE);
      store<f64>(row + pivot * DOUBLE, 0);
      addScaledRow(row, pivotRow, rowBytes, -factor);
    }
  }
}

/** Inverts in place. It does not pivot: the Hessian at a minimum of the energy has no need. */
export function invert(matrix: i32, size: i32, scratch: i32): void {
  const rowBytes = size * DOUBLE;
  const columns = scratch + size * TILE_BYTES;
  for (let first = 0; first < size; first += PANEL) {
    const count = min(PANEL, size - first);
    const last = first + count;
    const panelBytes = count * DOUBLE;
    eliminatePanel(matrix, size, first, count);
    for (let row = 0; row < size; row++) {
      if (row >= first && row < last) continue;
      memory.copy(columns + row * panelBytes, matrix + row * rowBytes + first * DOUBLE, panelBytes);
      memory.fill(matrix + row * rowBytes + first * DOUBLE, 0, panelBytes);
    }
    const pivotRows = matrix + first * rowBytes;
    multiplyAdd(matrix, columns, pivotRows, first, count, size, -1, scratch);
    multiplyAdd(
      matrix + last * rowBytes,
      columns + last * panelBytes,
      pivotRows,
      size - last,
      count,
      size,
      -1,
      scratch,
    );
  }
}
