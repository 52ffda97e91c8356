import { Descent, largest } from "./descent.ts";
import type { Engine } from "./engine.ts";
import { type Problem, SolverFailure } from "./problem.ts";
import { interpolateState } from "./state.ts";

const COARSE_FTOL = 1e-9;
const ROUGH_FTOL = 1e-9;

/** Solves on each mesh in turn, as VMEC does, and returns the engine that holds the solution. */
export function climbLadder(problem: Problem): Engine {
  const { stages } = problem.input;
  let previous: Engine | undefined;
  for (const [index, stage] of stages.entries()) {
    const engine = problem.engine(stage.ns);
    const cold = problem.coldGuess(engine.mesh);
    const start = previous ? interpolateState(previous.mesh, previous.buffers.state, engine.mesh) : cold;
    const descent = new Descent(problem, engine, start, cold);
    const isLast = index === stages.length - 1;
    const ftol = isLast ? stage.ftol : Math.max(stage.ftol, COARSE_FTOL);
    engine.rough = true;
    descent.run(stage.maxIterations, () => largest(descent.residuals) <= Math.max(ftol, ROUGH_FTOL));
    engine.rough = false;
    if (isLast && !descent.run(stage.maxIterations, () => largest(descent.residuals) <= ftol)) {
      throw new SolverFailure("no-convergence", `no convergence in ${stage.maxIterations} iterations`);
    }
    previous = engine;
  }
  return previous as Engine;
}
