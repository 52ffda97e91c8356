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
  const size = sumOverModes(boundary, (r, z, m) => m * Math.hypot(r, z));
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
  return {
    extent: [2 * Math.PI, 0, Math.PI],
    tolerance: TOUCHING * size,
    curvature: curvatureBounds(
      boundary,
      (r) => Math.abs(r),
      (m, n) => [m, 0, Math.abs(n)],
    ),
    probe([theta, , zeta]) {
      const { r, rZeta } = section(zeta);
      return { distance: valueAt(r, theta), slopes: [valueAt(derivativeOf(r), theta), 0, valueAt(rZeta, theta)] };
    },
  };
}

/**
 * The chord from θ − δ to θ + δ, divided by 2 sin δ. This is smooth, and is the tangent at δ = 0, so it vanishes
 * exactly where a cross-section crosses itself, has a cusp or collapses. It weights the tangent's mode m
 * by sin(mδ)/(m sin δ), a mean of waves with frequencies below m.
 */
function chordSearch(boundary: Boundary, section: (zeta: number) => Section, size: number): ZeroSearch {
  const rows = boundary.r_cos.length;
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
    curvature: curvatureBounds(
      boundary,
      (r, z, m) => m * Math.max(Math.abs(r), Math.abs(z)),
      (m, n) => [m, m - 1, Math.abs(n)],
    ),
    probe,
  };
}

type ModeTerm = (r: number, z: number, m: number, n: number) => number;

/** Bounds on the second derivatives of a sum of waves with these amplitudes and frequencies. */
function curvatureBounds(
  boundary: Boundary,
  amplitude: ModeTerm,
  frequencies: (m: number, n: number) => Angles,
): ZeroSearch["curvature"] {
  const bound = (i: number, j: number): number =>
    sumOverModes(boundary, (r, z, m, n) => amplitude(r, z, m, n) * frequencies(m, n)[i] * frequencies(m, n)[j]);
  const row = (i: number): Angles => [bound(i, 0), bound(i, 1), bound(i, 2)];
  return [row(0), row(1), row(2)];
}

function sumOverModes(boundary: Boundary, term: ModeTerm): number {
  const middle = extentOf(boundary).n;
  let total = 0;
  for (const [m, row] of boundary.r_cos.entries()) {
    for (const [column, r] of row.entries()) total += term(r, boundary.z_sin[m][column], m, column - middle);
  }
  return total;
}

/** Boxes are halved, so the same few ζ come up again and again. */
function remembering(compute: (zeta: number) => Section): (zeta: number) => Section {
  const known = new Map<number, Section>();
  return (zeta) => {
    let section = known.get(zeta);
    if (!section) {
      section = compute(zeta);
      if (known.size >= MAX_REMEMBERED) known.clear();
      known.set(zeta, section);
    }
    return section;
  };
}
