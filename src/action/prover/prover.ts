import type { Answer, Z3 } from "./z3.ts";

/** One check's use of Z3: all its queries share one time limit. */
export class Prover {
  queries = 0;
  private remainingMs: number;

  constructor(
    private readonly z3: Z3,
    limitMs: number,
    /** Sends even ground obligations to Z3. */
    readonly skipsFastPath: boolean,
  ) {
    this.remainingMs = limitMs;
  }

  /** Whether the lines, which declare and assert, have a model. */
  solve(lines: readonly string[], symbols: readonly string[] = []): Answer {
    if (this.remainingMs <= 0) return { result: "undecided", code: "solver-timeout", message: "Z3 ran out of time" };
    this.queries += 1;
    const failure = this.z3.start();
    if (failure !== undefined) {
      this.remainingMs = 0;
      return { result: "undecided", code: "solver-error", message: `Z3 could not be loaded: ${failure}` };
    }
    const start = performance.now();
    const answer = this.z3.solve({ script: [...lines, "(check-sat)"].join("\n"), symbols }, this.remainingMs);
    this.remainingMs -= performance.now() - start;
    return answer;
  }
}

/** An obligation that was not proved. */
export interface Violation {
  /** Shown to happen, rather than only not ruled out. */
  isShown: boolean;
  code: string;
  message: string;
  witness?: Witness;
}

export interface Witness {
  /** The list of the rules, or the name of the invariant, that is broken. */
  rule: string;
  /** For a list: the kind of effect, and the path or host that breaks it. */
  kind?: string;
  target?: string;
  /** For an invariant: the values of its variables. */
  values?: Record<string, string>;
}
