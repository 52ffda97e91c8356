import { judge, type Verdict } from "../core/verdict.ts";
import type { TypedAction } from "./action.ts";
import { type Analysis, analyze, type Situation } from "./analysis.ts";
import { type ActionEvidence, decide } from "./decide.ts";
import { Prover } from "./prover/prover.ts";
import { type Facts, wholeScript } from "./prover/smt.ts";
import { Z3 } from "./prover/z3.ts";
import type { Policy } from "./rules/policy.ts";
import { metered } from "./text/automaton.ts";

export type ActionVerdict = Verdict<ActionEvidence>;

export interface ProofOptions {
  /** Sends every obligation to Z3. */
  prove?: boolean;
  /** Z3's time for one action. */
  timeoutMs?: number;
}

export const DEFAULT_TIMEOUT_MS = 5000;

/** Judges actions synchronously, and keeps Z3 resident once one has needed it. */
export class Checker {
  private readonly z3 = new Z3();

  constructor(private readonly options: ProofOptions = {}) {}

  check(action: TypedAction, policy: Policy, situation: Situation): ActionVerdict {
    return this.examine(action, policy, situation).verdict;
  }

  /** The verdict and what it was derived from, which is missing only after an internal failure. */
  examine(action: TypedAction, policy: Policy, situation: Situation): { verdict: ActionVerdict; analysis?: Analysis } {
    const { prove = false, timeoutMs = DEFAULT_TIMEOUT_MS } = this.options;
    let analysis: Analysis | undefined;
    const verdict = judge("action", () => {
      analysis = analyze(action, policy, situation);
      const derived = analysis;
      return metered(() =>
        decide(derived, factsOf(action, derived, situation), policy, new Prover(this.z3, timeoutMs, prove)),
      );
    });
    return { verdict, analysis };
  }

  close(): void {
    this.z3.close();
  }
}

/** The action's effects and the rules as one SMT-LIB script, in which `unsat` means safe. */
export function scriptFor(action: TypedAction, policy: Policy, situation: Situation): string {
  const analysis = analyze(action, policy, situation);
  return wholeScript(
    factsOf(action, analysis, situation),
    [...new Set(analysis.gaps.map(({ message }) => message))],
    policy,
  );
}

function factsOf(action: TypedAction, { effects }: Analysis, { cwd }: Situation): Facts {
  return { effects, command: action.type === "shell" ? action.command : "", cwd };
}
