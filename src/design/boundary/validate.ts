import { sum } from "../../core/statistics.ts";
import type { Reason } from "../../core/verdict.ts";
import { closedRange, extremes, fillHarmonics } from "../metrics/fourier.ts";
import { type Boundary, extentOf } from "./boundary.ts";
import { findFormatFault } from "./format.ts";
import { derivativeOf, type Section, sectionAt, signedArea, valueAt } from "./section.ts";
import { type Angles, type Probe, type SearchResult, searchForZero, type ZeroSearch } from "./zero-search.ts";

/** The code of the one reason that shows no defect: the search ran out of steps. */
export const UNDECIDED = "validity-undecided";

/** Nearer than this share of the cross-section's size, two parts of the surface count as touching. */
const TOUCHING = 1e-6;
const LEAST_SIZE = 1e-9;
const AREA_SAMPLES = 129;
const MAX_REMEMBERED = 2048;

/** Why the boundary is no torus that stays clear of itself and of the Z axis. No reason is a proof that it is one. */
export function findDefects(boundary: Boundary): Reason[] {
  const fault = findFormatFault(boundary);
  if (fault) return [{ code: "malformed-boundary", message: fault }];
  const size = sum(amplitudes(boundary, Math.hypot).map(([total], m) => m * total));
  if (size < LEAST_SIZE) {
    return [{ code: "degenerate-boundary", message: "r_cos and z_sin have no m ≥ 1 term, so they enclose nothing" }];
  }
  const section = remembering((zeta) => sectionAt(boundary, zeta));
  const degrees = (angle: number): string => `${((angle * 180) / Math.PI).toFixed(1)}°`;
  const place = (zeta: number): string => `φ = ${degrees(zeta / boundary.n_field_periods)}`;

  const onAxis = reasonsFor(searchForZero(radiusSearch(boundary, section, size)), ([theta, , zeta]) => ({
    code: "reaches-axis",
    message: `the boundary reaches R <= 0 at ${place(zeta)}, θ = ${degrees(theta)}`,
  }));
  const crossing = reasonsFor(searchForZero(chordSearch(boundary, section, size)), ([theta, spread, zeta]) => {
    const areas = extremes(closedRange(0, Math.PI, AREA_SAMPLES).map((angle) => signedArea(section(angle))));
    const [r, z] = [section(zeta).r, section(zeta).z].map((series) => valueAt(series, theta + spread).toFixed(4));
    const insideOut = areas.min < 0 && areas.max > 0 ? ", and its cross-section turns inside out along φ" : "";
    const message = `the boundary self-intersects at ${place(zeta)}, R = ${r}, Z = ${z}${insideOut}`;
    return { code: "self-intersects", message };
  });
  const reasons = [...onAxis, ...crossing];
  const proven = reasons.filter(({ code }) => code !== UNDECIDED);
  return proven.length > 0 ? proven : reasons.slice(0, 1);
}

function reasonsFor(result: SearchResult, describe: (at: Angles) => Reason): Reason[] {
  if (result.found === "none") return [];
  if (result.found === "zero") return [describe(result.at)];
  return [{ code: UNDECIDED, message: "the boundary is too thin or too rippled to tell whether it touches itself" }];
}

/** R itself. Stellarator symmetry leaves half a field period to search. */
function radiusSearch(boundary: Boundary, section: (zeta: number) => Section, size: number): ZeroSearch {
  const curvature = curvatureBounds(amplitudes(boundary, Math.abs), () => [1, 0, 0]);
  return {
    extent: [2 * Math.PI, 0, Math.PI],
    tolerance: TOUCHING * size,
    curvature: () => curvature,
    probe([theta, , zeta]) {
      const { r, rZeta } = section(zeta);
      return { distance: valueAt(r, theta), slopes: [valueAt(derivativeOf(r), theta), 0, valueAt(rZeta, theta)] };
    },
  };
}

/**
 * The chord from θ − δ to θ + δ, divided by 2 sin δ. This is smooth, and is the tangent at δ = 0, so it vanishes
 * exactly where a cross-section crosses itself, has a cusp or collapses. Its mode m has the weight sin(mδ)/sin δ.
 */
function chordSearch(boundary: Boundary, section: (zeta: number) => Section, size: number): ZeroSearch {
  const rows = boundary.r_cos.length;
  const rowAmplitudes = amplitudes(boundary, (r, z) => Math.max(Math.abs(r), Math.abs(z)));
  const [cos, sin] = [new Float64Array(rows), new Float64Array(rows)];
  const probe = ([theta, spread, zeta]: Angles): Probe => {
    const { r, z, rZeta, zZeta } = section(zeta);
    fillHarmonics(theta, cos, sin);
    const [cosSpread, sinSpread] = [Math.cos(spread), Math.sin(spread)];
    let [chordR, chordZ, rByTheta, zByTheta, rBySpread, zBySpread, rByZeta, zByZeta] = [0, 0, 0, 0, 0, 0, 0, 0];
    // sin(mδ)/sin δ and its derivative, by Chebyshev's recurrence.
    let [weight, previous, slope, previousSlope] = [1, 0, 0, 0];
    for (let m = 1; m < rows; m++) {
      const rTerm = r.sin[m] * cos[m] - r.cos[m] * sin[m];
      const zTerm = z.sin[m] * cos[m] - z.cos[m] * sin[m];
      chordR += weight * rTerm;
      chordZ += weight * zTerm;
      rBySpread += slope * rTerm;
      zBySpread += slope * zTerm;
      rByTheta -= weight * m * (r.sin[m] * sin[m] + r.cos[m] * cos[m]);
      zByTheta -= weight * m * (z.sin[m] * sin[m] + z.cos[m] * cos[m]);
      rByZeta += weight * (rZeta.sin[m] * cos[m] - rZeta.cos[m] * sin[m]);
      zByZeta += weight * (zZeta.sin[m] * cos[m] - zZeta.cos[m] * sin[m]);
      const next = 2 * cosSpread * weight - previous;
      const nextSlope = 2 * (cosSpread * slope - sinSpread * weight) - previousSlope;
      previous = weight;
      weight = next;
      previousSlope = slope;
      slope = nextSlope;
    }
    const distance = Math.sqrt(chordR ** 2 + chordZ ** 2);
    const along = (byR: number, byZ: number): number => (chordR * byR + chordZ * byZ) / distance;
    return { distance, slopes: [along(rByTheta, zByTheta), along(rBySpread, zBySpread), along(rByZeta, zByZeta)] };
  };
  return {
    extent: [2 * Math.PI, Math.PI / 2, Math.PI],
    tolerance: TOUCHING * size,
    curvature: remembering((spread) => curvatureBounds(rowAmplitudes, (m) => chordWeightBounds(m, spread))),
    probe,
  };
}

/** Bounds on the size of something, and of its first and second derivatives. */
type Bounds = [number, number, number];

/**
 * For the weight U = sin(mδ)/sin δ, with δ from `leastSpread` to π/2. Near 0, U is a sum of m waves with
 * frequencies 1 − m, 3 − m, …, m − 1. Further out, the quotient rule and U″ = (1 − m²)·U − 2·cot δ·U′ do better.
 */
function chordWeightBounds(m: number, leastSpread: number): Bounds {
  const cosecant = 1 / Math.max(Math.sin(leastSpread), Number.EPSILON);
  const value = Math.min(m, cosecant);
  const slope = Math.min(Math.floor((m * m) / 2), (m + value) * cosecant);
  return [value, slope, Math.min((m * (m * m - 1)) / 3, Math.abs(m * m - 1) * value + 2 * cosecant * slope)];
}

/** For each m, bounds on its waves together, as functions of ζ. */
function amplitudes(boundary: Boundary, amplitude: (r: number, z: number) => number): Bounds[] {
  const middle = extentOf(boundary).n;
  return boundary.r_cos.map((row, m) => {
    const bounds: Bounds = [0, 0, 0];
    for (const [column, r] of row.entries()) {
      const size = amplitude(r, boundary.z_sin[m][column]);
      for (let order = 0; order < bounds.length; order++) bounds[order] += size * Math.abs(column - middle) ** order;
    }
    return bounds;
  });
}

/** Bounds on the second derivatives, by θ, δ and ζ, of Σ weight(δ) · wave(mθ − nζ). */
function curvatureBounds(rows: Bounds[], weightBounds: (m: number) => Bounds): [Angles, Angles, Angles] {
  const weights = rows.map((_, m) => weightBounds(m));
  const bound = (byTheta: number, bySpread: number, byZeta: number): number =>
    rows.reduce((total, row, m) => total + m ** byTheta * weights[m][bySpread] * row[byZeta], 0);
  return [
    [bound(2, 0, 0), bound(1, 1, 0), bound(1, 0, 1)],
    [bound(1, 1, 0), bound(0, 2, 0), bound(0, 1, 1)],
    [bound(1, 0, 1), bound(0, 1, 1), bound(0, 0, 2)],
  ];
}

/** Boxes are halved, so the same few angles come up again and again. */
function remembering<T>(compute: (angle: number) => T): (angle: number) => T {
  const known = new Map<number, T>();
  return (angle) => {
    let result = known.get(angle);
    if (result === undefined) {
      result = compute(angle);
      if (known.size >= MAX_REMEMBERED) known.clear();
      known.set(angle, result);
    }
    return result;
  };
}
