import { signBatch } from "../../core/receipts/batch-signature.ts";
import type { PrivateKey } from "../../core/receipts/keys.ts";
import {
  CERTIFICATE_VERSION,
  type Certificate,
  digestCertificate,
  type Opening,
  SIGNATURE_TYPE,
  type Summary,
  type TraceId,
  type Unsigned,
} from "./format.ts";
import { commitTo, packRuns } from "./opening.ts";
import type { ClearancePromise } from "./promise.ts";
import { analyse, seal } from "./summary.ts";
import type { Run } from "./trace.ts";

export interface Draft {
  unsigned: Unsigned;
  opening: Opening;
}

export function draftCertificate(
  kind: Certificate["kind"],
  runs: readonly Run[],
  promise: ClearancePromise,
  subject: Partial<TraceId> = {},
  summary: Summary = analyse(runs, promise).summary,
): Draft {
  const opening = packRuns(runs);
  const commitment = commitTo(opening);
  const { policy = null, environment = null, tier = null, nonce = null } = subject;
  const unsigned: Unsigned = {
    version: CERTIFICATE_VERSION,
    kind,
    trace_id: { policy, environment, tier, nonce },
    promise,
    source_observations: kind === "open" ? { commitment, opening } : { commitment },
    ...(kind === "open" ? summary : seal(summary, promise)),
  };
  return { unsigned, opening };
}

/** Signs a batch with one signature. Each certificate can still be checked alone. */
export function signCertificates(batch: readonly Unsigned[], key: PrivateKey): Certificate[] {
  const proofs = signBatch(
    SIGNATURE_TYPE,
    batch.map((unsigned) => digestCertificate(unsigned)),
    key,
  );
  return batch.map((unsigned, at) => ({ ...unsigned, integrity: proofs[at] }));
}
