// Limits of the search's own. Left free, it drifts to boundaries that a coarse solver misjudges and a fine one cannot
// solve, and there it sticks. These rows are negative where all is sound, and let it slide along that region's edge.
import type { Equilibrium } from "../../equilibrium/types.ts";
import { crossingCosines } from "../../metrics/elongation.ts";
import { byTheta, closedRange, cosines, openRange, type Series, sampleGrid, sines } from "../../metrics/fourier.ts";

const THETAS = openRange(0, 2 * Math.PI, 32);
const ZETAS = closedRange(0, Math.PI, 13);

/** Each as a share of its mean around the cross-section. */
const LEAST_GUESS_JACOBIAN = 0.15;
const LEAST_JACOBIAN = 0.2;
const LEAST_TOROIDAL_FLUX = 0.3;
/** |B| stays between this share of its mean, and the inverse. */
const LEAST_FIELD = 0.45;
const LEAST_CROSSING_COSINE = 0.25;

const sample = (series: Series): Float64Array => sampleGrid(series, THETAS, ZETAS);

/** At the edge, the coordinates must not pinch, in the solver's first guess or in its solution, nor |B| collapse. */
export function distortions(equilibrium: Equilibrium): Float64Array {
  const { ns, modes, nyquistModes } = equilibrium;
  const strength = equilibrium.field("bmnc", ns - 2);
  const field = sample(cosines(nyquistModes, strength)).map((value) => value / strength[0]);
  const toroidalFlux = sample(byTheta(sines(modes, equilibrium.lmns(ns - 2)))).map((slope) => 1 + slope);
  const parts = [
    shortfalls(guessJacobian(equilibrium), LEAST_GUESS_JACOBIAN),
    shortfalls(sample(cosines(nyquistModes, equilibrium.field("gmnc", ns - 2))), LEAST_JACOBIAN),
    shortfalls(toroidalFlux, LEAST_TOROIDAL_FLUX),
    field.map((share) => Math.max(LEAST_FIELD - share, LEAST_FIELD * share - 1)),
  ];
  const rows = new Float64Array(parts.length * field.length);
  for (const [index, part] of parts.entries()) rows.set(part, index * field.length);
  return rows;
}

/** The planes that elongation is measured in must cut the boundary cleanly. */
export function grazings(equilibrium: Equilibrium): Float64Array {
  return crossingCosines(equilibrium).map((cosine) => LEAST_CROSSING_COSINE - cosine);
}

/** A cold start lets mode m grow like ρᵐ, and moves the centre from the axis like ρ². */
function guessJacobian({ ns, modes, rmnc, zmns }: Equilibrium): Float64Array {
  const byRho = (surface: (j: number) => Float64Array): Float64Array =>
    surface(ns - 1).map((edge, at) => (modes.m[at] === 0 ? 2 * (edge - surface(0)[at]) : modes.m[at] * edge));
  const rRho = sample(cosines(modes, byRho(rmnc)));
  const zRho = sample(sines(modes, byRho(zmns)));
  const rTheta = sample(byTheta(cosines(modes, rmnc(ns - 1))));
  const zTheta = sample(byTheta(sines(modes, zmns(ns - 1))));
  return rRho.map((_, point) => rRho[point] * zTheta[point] - rTheta[point] * zRho[point]);
}

function shortfalls(values: Float64Array, least: number): Float64Array {
  const rows = new Float64Array(values.length);
  for (let start = 0; start < values.length; start += THETAS.length) {
    const end = start + THETAS.length;
    let mean = 0;
    for (let point = start; point < end; point++) mean += values[point] / THETAS.length;
    for (let point = start; point < end; point++) rows[point] = least - values[point] / mean;
  }
  return rows;
}
