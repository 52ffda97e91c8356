import type { VerifierName } from "../../core/verdict.ts";
import type { Verifier } from "../../core/verifier.ts";

type Reopen = (settings: Record<string, unknown>) => Promise<Verifier>;

const REOPENERS: Record<VerifierName, Reopen> = {
  action: async (settings) => (await import("../../action/verifier.ts")).reopenActionVerifier(settings),
  design: async (settings) => (await import("../../design/verifier.ts")).reopenDesignVerifier(settings),
  clearance: async (settings) => (await import("../../clearance/verifier/verifier.ts")).openClearanceVerifier(settings),
};

/** Opens a verifier from the settings that a receipt binds, loading that verifier alone. */
export function reopen(name: VerifierName, settings: Record<string, unknown>): Promise<Verifier> {
  return REOPENERS[name](settings);
}
