import type { EquilibriumInput } from "./types.ts";

/** The three unknown functions, in the order in which a surface's coefficients are stored. */
export const R = 0;
export const Z = 1;
export const LAMBDA = 2;
export type Component = typeof R | typeof Z | typeof LAMBDA;
export const COMPONENTS: readonly Component[] = [R, Z, LAMBDA];

/** The factor that gives cos(kx) and sin(kx) a mean square of one. */
export function normOf(wavenumber: number): number {
  return wavenumber === 0 ? 1 : Math.SQRT2;
}

/** Normalised harmonics sampled at evenly spaced angles, indexed [wavenumber][angle]. */
export interface Harmonics {
  readonly cos: readonly Float64Array[];
  readonly sin: readonly Float64Array[];
}

export function sampleHarmonics(wavenumbers: number, samples: number, samplesPerTurn: number): Harmonics {
  const sample = (wave: (angle: number) => number): Float64Array[] =>
    Array.from({ length: wavenumbers }, (_, k) =>
      new Float64Array(samples).map((_value, i) => normOf(k) * wave((2 * Math.PI * k * i) / samplesPerTurn)),
    );
  return { cos: sample(Math.cos), sin: sample(Math.sin) };
}

/**
 * The angular discretisation, with ζ = nfp·φ.
 *
 * A surface is a row of coefficient pairs. A pair multiplies cos nζ and sin nζ, which symmetry ties to
 * cos mθ and sin mθ for R, and to sin mθ and cos mθ for Z and λ. Symmetry also makes θ ≤ π enough.
 */
export class Grid {
  readonly nfp: number;
  readonly mpol: number;
  readonly ntor: number;
  readonly nTheta: number;
  readonly nZeta: number;
  /** Samples on 0 ≤ θ ≤ π. Point (l, k) is stored at k · thetaCount + l. */
  readonly thetaCount: number;
  readonly points: number;
  /** Numbers in one surface's row. */
  readonly rowLength: number;
  /** Quadrature weights, which sum to one. */
  readonly weight: Float64Array;
  readonly poloidal: Harmonics;
  readonly toroidal: Harmonics;

  constructor(sizes: Pick<EquilibriumInput, "nfp" | "mpol" | "ntor" | "nTheta" | "nZeta">) {
    const { nfp, mpol, ntor, nTheta = 0, nZeta = 0 } = sizes;
    this.nfp = nfp;
    this.mpol = mpol;
    this.ntor = ntor;
    this.nTheta = 2 * Math.floor(Math.max(nTheta, 2 * mpol + 6) / 2);
    this.nZeta = Math.max(nZeta, ntor === 0 ? 1 : 2 * ntor + 4);
    this.thetaCount = this.nTheta / 2 + 1;
    this.points = this.thetaCount * this.nZeta;
    this.rowLength = 2 * COMPONENTS.length * mpol * (ntor + 1);
    this.weight = new Float64Array(this.points).map((_, point) => {
      const l = point % this.thetaCount;
      const copies = l === 0 || l === this.thetaCount - 1 ? 1 : 2;
      return copies / (this.nTheta * this.nZeta);
    });
    this.poloidal = sampleHarmonics(this.nTheta / 2 + 1, this.thetaCount, this.nTheta);
    this.toroidal = sampleHarmonics(Math.floor(this.nZeta / 2) + 1, this.nZeta, this.nZeta);
  }

  /** Where a row keeps the cos nζ coefficient of a mode. The sin nζ one follows it. */
  index(component: Component, m: number, n: number): number {
    return 2 * ((component * this.mpol + m) * (this.ntor + 1) + n);
  }

  /** The poloidal mode number at a place in a row. */
  poloidalNumber(index: number): number {
    return Math.floor(index / (2 * (this.ntor + 1))) % this.mpol;
  }

  row(rows: Float64Array, j: number): Float64Array {
    return rows.subarray(j * this.rowLength, (j + 1) * this.rowLength);
  }
}
