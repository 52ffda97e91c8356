import { InputError } from "../../core/errors.ts";
import { isRecord } from "../../core/input/json.ts";
import { validate } from "../../core/input/schema.ts";
import { type Decision, type Finding, quarantine, type Reason } from "../../core/verdict.ts";
import { CERTIFICATE, CERTIFICATE_VERSION, type Certificate, type TraceId, VERSIONED } from "../certificate/format.ts";
import type { ClearancePromise } from "../certificate/promise.ts";
import { countSamples, type Spot } from "../certificate/trace.ts";
import { type Condition, findObjections, type Objection } from "./conditions.ts";
import { authenticate, type Context, type Recheck, recheck } from "./integrity.ts";

/** A sample of a run. `reading` is null where it is missing. */
export interface Witness {
  run: string;
  t: number;
  position: [number, number, number];
  reading: number | null;
}

export interface ClearanceEvidence {
  kind: "open" | "sealed";
  trace_id: TraceId;
  margin: number;
  /** Absent after a broken promise, which voids it. */
  margin_lower_bound?: number;
  /** Whether every field was worked out again from the observations. The keys below need that. */
  rechecked: boolean;
  runs?: number;
  samples?: number;
  /** The start of the step where the lower bound is lowest. */
  tightest?: Witness;
  /** The sample that shows the margin violated, and the most that the clearance can have been there. */
  witness?: Witness;
  margin_upper_bound?: number;
}

/** The whole decision. `without` leaves one condition out, for the study's ablations. */
export function verify(input: unknown, context: Context, without?: Condition): Finding<ClearanceEvidence> {
  const certificate = readCertificate(input);
  if ("code" in certificate) return refuse(certificate);

  let opened: Recheck | undefined;
  if (without !== "integrity") {
    const outcome = authenticate(certificate, context) ?? recheck(certificate, context);
    if (outcome && "code" in outcome) return refuse(outcome);
    opened = outcome;
  }

  const { promise } = context;
  const objections = findObjections(opened?.summary ?? certificate, promise, opened?.spots ?? {}, without);
  const { decision, grounds } = decide(objections);
  const lone = opened?.runs.find(({ t }) => t.length === 1);
  const message = `run ${lone?.id} has one sample, so the certificate covers none of its motion`;
  return {
    decision,
    reasons: grounds.map(({ code, message }) => ({ code, message })),
    assumptions: decision === "quarantine" ? [] : listAssumptions(decision, promise, opened !== undefined),
    ...(lone && { warnings: [{ code: "single-sample", message }] }),
    evidence: gatherEvidence(certificate, opened, grounds),
  };
}

function decide(objections: Objection[]): { decision: Decision; grounds: Objection[] } {
  const broken = objections.filter(({ weight }) => weight === "broken-promise");
  if (broken.length > 0) return { decision: "quarantine", grounds: broken };
  const failures = objections.filter(({ weight }) => weight === "failure");
  if (failures.length > 0) return { decision: "reject", grounds: failures };
  return { decision: objections.length > 0 ? "quarantine" : "accept", grounds: objections };
}

function refuse({ code, message }: Reason): Finding<never> {
  return quarantine(code, message);
}

/** Throws for what is no certificate, or one of a newer format. A damaged one is a quarantine. */
function readCertificate(input: unknown): Certificate | Reason {
  if (!isRecord(input) || !("trace_id" in input || "integrity" in input)) {
    throw new InputError("not a clearance certificate; `assayer clearance certify` makes one");
  }
  if (Number(input.version) > CERTIFICATE_VERSION) validate(VERSIONED, input);
  const parsed = CERTIFICATE.safeParse(input);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  if (issue.code === "unrecognized_keys") {
    return { code: "privilege-leak", message: `the certificate holds "${issue.keys[0]}", which no verifier may read` };
  }
  return { code: "malformed-certificate", message: `${issue.path.join(".")}: ${issue.message}` };
}

function listAssumptions(decision: Decision, promise: ClearancePromise, isRechecked: boolean): string[] {
  const motion = promise.max_speed === null ? "straight-between-samples" : "bounded-speed";
  return [
    ...(decision === "accept" ? ["static-hazard", "sensor-sees-hazard", motion] : ["readings-are-distances"]),
    "bounded-errors",
    "honest-recorder",
    ...(isRechecked ? [] : ["trusted-extractor"]),
  ];
}

function gatherEvidence(
  certificate: Certificate,
  opened: Recheck | undefined,
  grounds: Objection[],
): ClearanceEvidence {
  const { kind, trace_id, promise } = certificate;
  const evidence: ClearanceEvidence = { kind, trace_id, margin: promise.margin, rechecked: opened !== undefined };
  if (grounds.some(({ weight }) => weight === "broken-promise")) return evidence;
  evidence.margin_lower_bound = (opened?.summary ?? certificate).margin_lower_bound;
  if (!opened) return evidence;
  const { runs, spots, upperBound } = opened;
  Object.assign(evidence, { runs: runs.length, samples: countSamples(runs), tightest: witness(spots.tightest) });
  if (!grounds.some(({ code }) => code === "margin-violated")) return evidence;
  return { ...evidence, witness: witness(spots.closest), margin_upper_bound: upperBound };
}

function witness(spot: Spot | undefined): Witness | undefined {
  if (!spot) return undefined;
  const { run, index } = spot;
  const reading = run.readings[0][index];
  const position: Witness["position"] = [run.x[index], run.y[index], run.z[index]];
  return { run: run.id, t: run.t[index], position, reading: Number.isFinite(reading) ? reading : null };
}
