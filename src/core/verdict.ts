import { describeError, InputError } from "./errors.ts";

export type Decision = "accept" | "reject" | "quarantine";
export type VerifierName = "action" | "design" | "clearance";

export interface Reason {
  /** Stable and kebab-case, for programs to match on. */
  code: string;
  message: string;
}

export interface Verdict<Evidence extends object = Record<string, unknown>> {
  /** Echoes the `id` of the proposal, if it had one. */
  id?: unknown;
  verifier: VerifierName;
  decision: Decision;
  reasons: Reason[];
  /** What the decision rests on besides the evidence. */
  assumptions: string[];
  /** Things to know that did not change the decision. */
  warnings?: Reason[];
  /** An internal failure leaves this empty, so any key may be missing. */
  evidence: Partial<Evidence>;
  cost: { ms: number };
}

/** What a verifier's pipeline concludes, before it is named and timed. */
export type Finding<Evidence extends object = Record<string, unknown>> = Omit<
  Verdict<Evidence>,
  "id" | "verifier" | "cost"
>;

export function quarantine(code: string, message: string): Finding<never> & { evidence: Record<string, never> } {
  return { decision: "quarantine", reasons: [{ code, message }], assumptions: [], evidence: {} as never };
}

/** Runs a check so that only unreadable input throws: any other failure is a quarantine. */
export function judge<E extends object>(verifier: VerifierName, check: () => Finding<E>): Verdict<E> {
  const start = performance.now();
  try {
    return finish(verifier, check(), start);
  } catch (error) {
    return finish<E>(verifier, internalFailure(error), start);
  }
}

/** {@link judge} for a check that waits. */
export async function judgeAsync<E extends object>(
  verifier: VerifierName,
  check: () => Promise<Finding<E>>,
): Promise<Verdict<E>> {
  const start = performance.now();
  try {
    return finish(verifier, await check(), start);
  } catch (error) {
    return finish<E>(verifier, internalFailure(error), start);
  }
}

function internalFailure(error: unknown): Finding<never> {
  if (error instanceof InputError) throw error;
  return quarantine("internal-error", `the verifier failed: ${describeError(error)}`);
}

function finish<E extends object>(verifier: VerifierName, finding: Finding<E>, start: number): Verdict<E> {
  return { verifier, ...finding, cost: { ms: Math.round((performance.now() - start) * 1000) / 1000 } };
}
