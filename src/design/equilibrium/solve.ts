import { climbLadder } from "./ladder.ts";
import { inputProblem } from "./limits.ts";
import { Problem, SolverFailure, UNKNOWN_RESIDUALS } from "./problem.ts";
import type { EquilibriumInput, EquilibriumOutcome, SolverOptions } from "./types.ts";

/** Solves for a fixed-boundary ideal-MHD equilibrium. The same input always gives the same outcome. */
export function solveEquilibrium(input: EquilibriumInput, options: SolverOptions = {}): EquilibriumOutcome {
  const message = inputProblem(input);
  if (message !== undefined) {
    const counts = { iterations: 0, restarts: 0, recovered: false, ns: 0, residuals: UNKNOWN_RESIDUALS };
    const statistics = { engine: options.engine ?? "simd", ...counts };
    return { converged: false, cause: "invalid-input", message, statistics };
  }
  const problem = new Problem(input, options);
  try {
    const equilibrium = problem.equilibrium(climbLadder(problem));
    return { converged: true, equilibrium, statistics: problem.statistics() };
  } catch (error) {
    if (!(error instanceof SolverFailure)) throw error;
    return { converged: false, cause: error.reason, message: error.message, statistics: problem.statistics() };
  } finally {
    problem.release();
  }
}
