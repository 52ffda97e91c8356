import type { Solve } from "../episode/episode.ts";
import { type Result, resultOf } from "../episode/result.ts";
import type { Model } from "../physics/model.ts";
import type { Physics } from "../physics/physics.ts";
import type { Task } from "../tasks/task.ts";

/** A task's designs as the model guesses them. Each real solve made through `physics` replaces its guess. */
export class Estimates {
  readonly task: Task;
  readonly physics: Physics;
  private readonly model: Model;
  private readonly results = { low: new Map<string, Result>(), high: new Map<string, Result>() };
  private readonly real = new WeakSet<Result>();

  constructor(task: Task, model: Model, physics: Physics) {
    this.task = task;
    this.model = model;
    this.physics = {
      solve: async (design, fidelity, problem) => {
        const solution = await physics.solve(design, fidelity, problem);
        const result = resultOf(problem, design, fidelity, solution);
        this.results[fidelity].set(design.key, result);
        this.real.add(result);
        return solution;
      },
    };
  }

  guess({ design, fidelity }: Solve): Result {
    const known = this.results[fidelity].get(design.key);
    return known ?? resultOf(this.task.problem, design, fidelity, this.model(design, fidelity));
  }

  /** The guess, as the same object each time until a real solve replaces it. */
  resultFor(solve: Solve): Result {
    const result = this.guess(solve);
    this.results[solve.fidelity].set(solve.design.key, result);
    return result;
  }

  isReal(result: Result): boolean {
    return this.real.has(result);
  }
}
