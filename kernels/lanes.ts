// Arithmetic on one vector, which holds the same quantity on several surfaces. The kernels are compiled twice:
// with four lanes of single precision, and with two of double. The build defines SINGLE_PRECISION.

export const LANES: i32 = SINGLE_PRECISION ? 4 : 2;
/** Bytes in a vector, and in a double. */
export const VECTOR: i32 = 16;
export const DOUBLE: i32 = 8;

export function add(a: v128, b: v128): v128 {
  return SINGLE_PRECISION ? f32x4.add(a, b) : f64x2.add(a, b);
}

export function sub(a: v128, b: v128): v128 {
  return SINGLE_PRECISION ? f32x4.sub(a, b) : f64x2.sub(a, b);
}

export function mul(a: v128, b: v128): v128 {
  return SINGLE_PRECISION ? f32x4.mul(a, b) : f64x2.mul(a, b);
}

export function div(a: v128, b: v128): v128 {
  return SINGLE_PRECISION ? f32x4.div(a, b) : f64x2.div(a, b);
}

export function neg(a: v128): v128 {
  return SINGLE_PRECISION ? f32x4.neg(a) : f64x2.neg(a);
}

/** All ones in the lanes where a < b. */
export function less(a: v128, b: v128): v128 {
  return SINGLE_PRECISION ? f32x4.lt(a, b) : f64x2.lt(a, b);
}

export function splat(value: f64): v128 {
  return SINGLE_PRECISION ? f32x4.splat(f32(value)) : f64x2.splat(value);
}

/** sum + a·b */
export function mulAdd(sum: v128, a: v128, b: v128): v128 {
  return add(sum, mul(a, b));
}

/** a·b + c·d */
export function dot(a: v128, b: v128, c: v128, d: v128): v128 {
  return add(mul(a, b), mul(c, d));
}

/** a·b − c·d */
export function cross(a: v128, b: v128, c: v128, d: v128): v128 {
  return sub(mul(a, b), mul(c, d));
}

/** A record is a run of vectors, and a slot is a place in it. */
export function get(record: i32, slot: i32): v128 {
  return v128.load(record + slot * VECTOR);
}

export function put(record: i32, slot: i32, value: v128): void {
  v128.store(record + slot * VECTOR, value);
}

export function addTo(record: i32, slot: i32, value: v128): void {
  put(record, slot, add(get(record, slot), value));
}

export function getLane(record: i32, slot: i32, lane: i32): f64 {
  const start = record + slot * VECTOR;
  return SINGLE_PRECISION ? f64(load<f32>(start + lane * 4)) : load<f64>(start + lane * 8);
}

export function putLane(record: i32, slot: i32, lane: i32, value: f64): void {
  const start = record + slot * VECTOR;
  if (SINGLE_PRECISION) store<f32>(start + lane * 4, f32(value));
  else store<f64>(start + lane * 8, value);
}

/** The address of a lane in a record's first slot, for `getPair` and `putPair`. */
export function laneAddress(record: i32, lane: i32): i32 {
  return record + lane * (SINGLE_PRECISION ? 4 : 8);
}

/** One lane of two neighbouring slots, as two doubles. */
export function getPair(address: i32): v128 {
  if (!SINGLE_PRECISION) return v128.load64_lane(address + VECTOR, v128.load64_zero(address), 1);
  return f64x2.promote_low_f32x4(v128.load32_lane(address + VECTOR, v128.load32_zero(address), 1));
}

export function putPair(address: i32, pair: v128): void {
  if (SINGLE_PRECISION) {
    const rounded = f32x4.demote_f64x2_zero(pair);
    v128.store32_lane(address, rounded, 0);
    v128.store32_lane(address + VECTOR, rounded, 1);
  } else {
    v128.store64_lane(address, pair, 0);
    v128.store64_lane(address + VECTOR, pair, 1);
  }
}

export function getDouble(array: i32, index: i32): f64 {
  return load<f64>(array + index * DOUBLE);
}
