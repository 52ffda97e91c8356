import { InputError } from "../core/errors.ts";
import type { PrivateKey } from "../core/receipts/keys.ts";
import type { Certificate, Opening, TraceId } from "./certificate/format.ts";
import { draftCertificate, signCertificates } from "./certificate/issue.ts";
import type { ClearancePromise } from "./certificate/promise.ts";
import type { Run } from "./certificate/trace.ts";

export interface Certified {
  certificate: Certificate;
  /** What an auditor needs to open a sealed certificate. It holds every reading. */
  opening: Opening;
}

/** Signs what a log shows, good or bad: the verdict is the checker's to give. */
export function certifyRuns(
  runs: readonly Run[],
  promise: ClearancePromise,
  key: PrivateKey,
  { sealed, ...subject }: Partial<TraceId> & { sealed?: boolean },
): Certified {
  if (promise.probe_offset > 0) throw new InputError("probe_offset: a log has one reading a sample, so it must be 0");
  const { unsigned, opening } = draftCertificate(sealed ? "sealed" : "open", runs, promise, subject);
  return { certificate: signCertificates([unsigned], key)[0], opening };
}
