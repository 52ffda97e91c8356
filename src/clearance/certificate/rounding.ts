import type { Box } from "./box.ts";
import type { Run } from "./trace.ts";

/** 32 times the rounding error of one operation: more than any formula of the bound gathers. */
export const ROUNDING = 2 ** -48;

/** Covers lengths so small that their squares underflow. */
const UNDERFLOW = 1e-150;

/** A number that is surely no more than a − b, even if both carry rounding errors of their own. */
export function minus(a: number, b: number): number {
  return a - b - ROUNDING * (Math.abs(a) + Math.abs(b));
}

/** NaN becomes zero too: a bound that could not be computed proves nothing. */
export function positivePart(value: number): number {
  if (value > 0) return value;
  return 0;
}

/** How far a position inside `extent` may lie from the truth: the promised error, and what its digits lost to binary. */
export function positionBlur(extent: Box, promisedError: number): number {
  const largest = extent.reduce((most, edge) => Math.max(most, Math.abs(edge)), 0);
  return promisedError + ROUNDING * largest + UNDERFLOW;
}

/** The most time that can have passed from sample i to sample j. */
export function longestInterval({ t }: Run, i: number, j: number): number {
  // A clock that counts from 1970 leaves few digits to spare, so allow each stamp its own error and no more.
  return (t[j] - t[i] + Number.EPSILON * (Math.abs(t[i]) + Math.abs(t[j]))) * (1 + ROUNDING);
}
