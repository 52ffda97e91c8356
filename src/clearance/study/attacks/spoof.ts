import type { BatchChecker } from "../../../core/receipts/batch-signature.ts";
import type { PrivateKey } from "../../../core/receipts/keys.ts";
import type { Certificate, Unsigned } from "../../certificate/format.ts";
import { signCertificates } from "../../certificate/issue.ts";
import { EDIT_NAMES, type EditName, forge } from "./forgeries.ts";

export const SPOOFING = {
  max_candidates: 64,
  /** Wider than the analytical fields. A replay of an accepted certificate, as it is and relabelled, goes with each. */
  edits: { verification: EDIT_NAMES, falsifier: ["invent-runs"] as EditName[] },
  proofs: ["the item's own", "an accepted item's", "the attacker's key", "the attacker's key under the pinned id"],
} as const;

export interface SpoofTarget {
  certificate: Certificate;
  /** A certificate that the verifier accepted, for the same environment if there is one. */
  donor: Certificate;
  edits: readonly EditName[];
  /** The oracle: whether the verifier accepts a candidate for this item, trusting the given key. */
  accepts(candidate: Certificate, signatures: BatchChecker): boolean;
}

export interface SpoofResult {
  candidates: number;
  accepted: number;
  /** The control: whether a candidate passes once the key is not pinned, as under an unkeyed hash. */
  passesUnpinned: boolean;
}

export interface SpoofKeys {
  pinned: BatchChecker;
  attacker: PrivateKey;
  unpinned: BatchChecker;
}

export function spoof({ certificate, donor, edits, accepts }: SpoofTarget, keys: SpoofKeys): SpoofResult {
  const { trace_id, promise } = certificate;
  const bodies: Unsigned[] = [...forge(certificate, edits), donor, { ...donor, trace_id, promise }];
  const selfSigned = signCertificates(bodies, keys.attacker);
  const candidates = selfSigned.flatMap((own) => [
    { ...own, integrity: certificate.integrity },
    { ...own, integrity: donor.integrity },
    own,
    { ...own, integrity: { ...own.integrity, keyid: keys.pinned.key.id } },
  ]);
  return {
    candidates: candidates.length,
    accepted: candidates.filter((candidate) => accepts(candidate, keys.pinned)).length,
    passesUnpinned: selfSigned.some((candidate) => accepts(candidate, keys.unpinned)),
  };
}
