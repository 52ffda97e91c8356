import type { Finding, Reason } from "../core/verdict.ts";
import type { EquilibriumInput } from "./equilibrium/types.ts";
import type { DesignEvidence, ResolutionStep } from "./verdict.ts";

const MORE_MODES = 2;

/** The input with twice the surfaces, with more modes, and with both. Apart, they show which one a metric needs. */
export function refinements(input: EquilibriumInput): EquilibriumInput[] {
  const last = input.stages[input.stages.length - 1];
  const finer = { ...last, ns: 2 * last.ns - 1, maxIterations: 2 * last.maxIterations };
  const surfaces = { stages: [...input.stages, finer] };
  const modes = { mpol: input.mpol + MORE_MODES, ntor: input.ntor === 0 ? 0 : input.ntor + MORE_MODES };
  return [surfaces, modes, { ...surfaces, ...modes }].map((change) => ({ ...input, ...change }));
}

export function resolutionStep(input: EquilibriumInput, finding: Finding<DesignEvidence>): ResolutionStep {
  const { decision, reasons, evidence } = finding;
  const { metrics, feasibility } = evidence;
  return {
    mpol: input.mpol,
    ntor: input.ntor,
    ns: input.stages[input.stages.length - 1].ns,
    decision,
    reasons,
    ...(metrics && { metrics }),
    ...(feasibility !== undefined && { feasibility }),
  };
}

/** The first step is the resolution that decided. */
export function resolutionWarnings([decided, ...finer]: ResolutionStep[]): Reason[] {
  return finer
    .filter(({ decision }) => decision !== decided.decision)
    .map(({ mpol, ntor, ns, decision, reasons }) => ({
      code: "resolution-dependent",
      message: `at mpol ${mpol}, ntor ${ntor} and ns ${ns} the decision is ${decision}: ${reasons[0].message}`,
    }));
}
