import { type Boundary, meanSignedArea } from "../../boundary/boundary.ts";
import { type Coefficient, exists, valueIn, withValues } from "../coefficients.ts";

/** A mode's scale falls by this factor with each step in m or n, as the spectrum of a smooth surface does. */
const DECAY = 0.6;

/**
 * The coefficients with m and |n| up to `order`, scaled. Lower orders come first, so a smaller space is the start
 * of a larger one. The major radius stays fixed, since no metric depends on size.
 */
export class Space {
  readonly size: number;
  private readonly base: Boundary;
  private readonly coefficients: Coefficient[] = [];
  private readonly scales: number[];

  /** `unit` is about the minor radius. */
  constructor(base: Boundary, order: number, unit: number) {
    this.base = base;
    for (let shell = 1; shell <= order; shell++) {
      for (let m = 0; m <= shell; m++) {
        for (let n = -shell; n <= shell; n++) {
          if (Math.max(m, Math.abs(n)) < shell) continue;
          const pair = (["r_cos", "z_sin"] as const).map((table) => ({ table, m, n }));
          this.coefficients.push(...pair.filter(exists));
        }
      }
    }
    this.size = this.coefficients.length;
    this.scales = this.coefficients.map(({ m, n }) => unit * DECAY ** (Math.hypot(m, n) - 1));
  }

  locate(boundary: Boundary): Float64Array {
    return Float64Array.from(this.coefficients, (entry, index) => valueIn(boundary, entry) / this.scales[index]);
  }

  boundaryAt(x: Float64Array): Boundary {
    const values = x.map((value, index) => value * this.scales[index]);
    return withValues(this.base, this.coefficients, values);
  }
}

export function minorRadiusOf(boundary: Boundary): number {
  return Math.sqrt(Math.abs(meanSignedArea(boundary)) / Math.PI);
}
