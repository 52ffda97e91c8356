import { climbLadder } from "./ladder.ts";
import { attempt } from "./outcome.ts";
import type { EquilibriumInput, EquilibriumOutcome, SolverOptions } from "./types.ts";

/** Solves for a fixed-boundary ideal-MHD equilibrium. The same input always gives the same outcome. */
export function solveEquilibrium(input: EquilibriumInput, options: SolverOptions = {}): EquilibriumOutcome {
  return attempt(input, options, (problem) => ({ equilibrium: problem.equilibrium(climbLadder(problem)) }));
}
