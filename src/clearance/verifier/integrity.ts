import { isRecord } from "../../core/input/json.ts";
import type { BatchChecker } from "../../core/receipts/batch-signature.ts";
import type { Reason } from "../../core/verdict.ts";
import { type Certificate, digestCertificate, IDENTIFIERS, type Opening, type TraceId } from "../certificate/format.ts";
import { commitTo, unpackRuns } from "../certificate/opening.ts";
import type { ClearancePromise } from "../certificate/promise.ts";
import { type Analysis, analyse, seal } from "../certificate/summary.ts";
import { PROBES, type Run } from "../certificate/trace.ts";

/** Everything that the verifier knows besides the certificate. All of it is public. */
export interface Context {
  promise: ClearancePromise;
  signatures: BatchChecker;
  /** The identifiers that the certificate must carry. */
  subject: Partial<TraceId>;
  /** Opens a sealed certificate, for an auditor. */
  opening?: Opening;
}

export interface Recheck extends Analysis {
  runs: Run[];
}

/** Whether the pinned key signed this certificate, for this promise and subject. */
export function authenticate(certificate: Certificate, { promise, signatures, subject }: Context): Reason | undefined {
  if (certificate.integrity.keyid !== signatures.key.id) {
    return { code: "unknown-signer", message: "the certificate is not signed by the pinned key" };
  }
  if (!isSameJson(promise, certificate.promise)) return describeOtherPromise(promise, certificate.promise);
  if (!signatures.covers(digestCertificate(certificate, promise), certificate.integrity)) {
    return { code: "bad-signature", message: "the certificate was changed after it was signed, or is forged" };
  }
  for (const name of IDENTIFIERS) {
    const [certified, asked] = [certificate.trace_id[name], subject[name]];
    if (asked === undefined || asked === null || asked === certified) continue;
    const message = `the certificate is for ${name} ${JSON.stringify(certified)}, not ${JSON.stringify(asked)}`;
    return { code: name === "nonce" ? "stale-certificate" : `${name}-mismatch`, message };
  }
  return undefined;
}

function describeOtherPromise(asked: ClearancePromise, certified: ClearancePromise): Reason {
  const key = firstDifference(asked, certified);
  const message = key
    ? `the certificate is for ${key} ${JSON.stringify(certified[key])}, not ${JSON.stringify(asked[key])}`
    : "the certificate's promise has an unknown key";
  return { code: "promise-mismatch", message };
}

/** Works every field out again from the observations. Undefined for a sealed certificate that stays sealed. */
export function recheck(certificate: Certificate, context: Context): Recheck | Reason | undefined {
  const { kind, source_observations: source } = certificate;
  const { promise } = context;
  if ((kind === "open") !== (source.opening !== undefined)) {
    return { code: "malformed-certificate", message: "an open certificate holds its observations, and no other does" };
  }
  const opening = source.opening ?? context.opening;
  if (!opening) return undefined;
  if (commitTo(opening) !== source.commitment) {
    return { code: "observations-mismatch", message: "the observations are not those that were signed" };
  }
  const runs = unpackRuns(opening);
  if (!runs || opening.probes !== (promise.probe_offset > 0 ? PROBES.length : 1)) {
    return { code: "malformed-certificate", message: "the observations do not fit their header or the promise" };
  }
  const analysis = analyse(runs, promise);
  const field = firstDifference(kind === "open" ? analysis.summary : seal(analysis.summary, promise), certificate);
  if (field) return { code: "summary-mismatch", message: `${field} does not follow from the observations` };
  return { ...analysis, runs };
}

function firstDifference<T extends object>(expected: T, actual: NoInfer<T>): (keyof T & string) | undefined {
  return (Object.keys(expected) as (keyof T & string)[]).find((key) => !isSameJson(expected[key], actual[key]));
}

/** Several times faster than `isDeepStrictEqual`, and like JSON it takes −0 for 0. */
function isSameJson(one: unknown, other: unknown): boolean {
  if (Array.isArray(one) && Array.isArray(other)) {
    return one.length === other.length && one.every((item, at) => isSameJson(item, other[at]));
  }
  if (isRecord(one) && isRecord(other)) {
    return Object.keys(one).length === Object.keys(other).length && firstDifference(one, other) === undefined;
  }
  return one === other;
}
