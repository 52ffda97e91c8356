import { norm } from "../../../numeric/dense.ts";

/** A convex function of smooth rows. Keeping the rows apart lets a step see a kink before it reaches it. */
export interface Term {
  /** Objectives are added up and minimised. A limit must be at most zero. */
  readonly role: "objective" | "limit";
  /** The largest row, or the rows' Euclidean norm less one. */
  readonly shape: "max" | "norm";
  /** An objective's weight, or the most that a unit of a limit's excess may cost. */
  readonly weight: number;
}

export interface Point {
  readonly x: Float64Array;
  /** For each term. */
  readonly rows: readonly Float64Array[];
}

/** What the method minimises. The variables are scaled so that equal steps in each are equally bold. */
export interface Model<P extends Point = Point> {
  readonly terms: readonly Term[];
  /** Undefined where the model has no value. `near` is the point that was last differentiated. */
  evaluate(x: Float64Array, near: P): P | undefined;
  /** For each term, a matrix of its rows by the variables. */
  differentiate(point: P): Float64Array[] | undefined;
}

export function termValue({ shape }: Term, rows: Float64Array): number {
  return shape === "norm" ? norm(rows) - 1 : rows.reduce((largest, row) => Math.max(largest, row));
}

/** The objectives plus the price of each limit's excess: an exact penalty function. */
export function meritOf(terms: readonly Term[], rows: readonly Float64Array[], prices: readonly number[]): number {
  return terms.reduce((total, term, index) => {
    const value = termValue(term, rows[index]);
    return total + prices[index] * (term.role === "limit" ? Math.max(0, value) : value);
  }, 0);
}
