import { fillHarmonics } from "../metrics/fourier.ts";
import { type Boundary, extentOf } from "./boundary.ts";

/** Σ cos[m]·cos(mθ) + sin[m]·sin(mθ). */
export interface PoloidalSeries {
  cos: Float64Array;
  sin: Float64Array;
}

/** The boundary's cross-section at one ζ = nfp·φ, and how fast it changes with ζ. */
export type Section = Record<"r" | "z" | "rZeta" | "zZeta", PoloidalSeries>;

export function sectionAt(boundary: Boundary, zeta: number): Section {
  const extent = extentOf(boundary);
  const [cosN, sinN] = [new Float64Array(extent.n + 1), new Float64Array(extent.n + 1)];
  fillHarmonics(zeta, cosN, sinN);
  const empty = (): PoloidalSeries => ({ cos: new Float64Array(extent.m + 1), sin: new Float64Array(extent.m + 1) });
  const [r, z, rZeta, zZeta] = [empty(), empty(), empty(), empty()];
  for (let m = 0; m <= extent.m; m++) {
    for (let n = -extent.n; n <= extent.n; n++) {
      const rmn = boundary.r_cos[m][n + extent.n];
      const zmn = boundary.z_sin[m][n + extent.n];
      const cos = cosN[Math.abs(n)];
      const sin = n < 0 ? -sinN[-n] : sinN[n];
      r.cos[m] += rmn * cos;
      r.sin[m] += rmn * sin;
      z.sin[m] += zmn * cos;
      z.cos[m] -= zmn * sin;
      rZeta.cos[m] -= n * rmn * sin;
      rZeta.sin[m] += n * rmn * cos;
      zZeta.sin[m] -= n * zmn * sin;
      zZeta.cos[m] -= n * zmn * cos;
    }
  }
  return { r, z, rZeta, zZeta };
}

export function valueAt(series: PoloidalSeries, theta: number): number {
  const cosStep = Math.cos(theta);
  const sinStep = Math.sin(theta);
  // Horner's rule on the complex series Σ (cos[m] − i·sin[m])·exp(imθ).
  let real = 0;
  let imaginary = 0;
  for (let m = series.cos.length - 1; m >= 0; m--) {
    const next = real * cosStep - imaginary * sinStep + series.cos[m];
    imaginary = real * sinStep + imaginary * cosStep - series.sin[m];
    real = next;
  }
  return real;
}

export function derivativeOf(series: PoloidalSeries): PoloidalSeries {
  return { cos: series.sin.map((value, m) => m * value), sin: series.cos.map((value, m) => -m * value) };
}

/** Positive where θ runs anticlockwise in the (R, Z) plane. */
export function signedArea({ r, z }: Section): number {
  return Math.PI * r.cos.reduce((total, _, m) => total + m * (r.cos[m] * z.sin[m] - r.sin[m] * z.cos[m]), 0);
}
