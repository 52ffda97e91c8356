import { sign, verify } from "node:crypto";
import { decodeBase64 } from "./digest.ts";
import type { PrivateKey, PublicKey } from "./keys.ts";

/** A Dead Simple Signing Envelope, version 1. */
export interface Envelope {
  payloadType: string;
  payload: string;
  signatures: { keyid?: string; sig: string }[];
}

/** The signed bytes name the payload's type, so a signature made for one purpose serves no other. */
function preAuthenticationEncoding(type: string, payload: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`DSSEv1 ${Buffer.byteLength(type)} ${type} ${payload.length} `), payload]);
}

export function signPayload(type: string, payload: Buffer, key: PrivateKey): string {
  return sign(null, preAuthenticationEncoding(type, payload), key.signing).toString("base64");
}

export function isSignedBy(type: string, payload: Buffer, signature: string, key: PublicKey): boolean {
  const bytes = decodeBase64(signature);
  return bytes !== undefined && verify(null, preAuthenticationEncoding(type, payload), key.verifying, bytes);
}

export function sealEnvelope(payloadType: string, payload: Buffer, key: PrivateKey): Envelope {
  const signatures = [{ keyid: key.id, sig: signPayload(payloadType, payload, key) }];
  return { payloadType, payload: payload.toString("base64"), signatures };
}

/** The payload, if the pinned key signed it. */
export function openEnvelope(envelope: Envelope, key: PublicKey): Buffer | undefined {
  const payload = decodeBase64(envelope.payload);
  if (!payload) return undefined;
  const candidates = envelope.signatures.filter(({ keyid }) => keyid === undefined || keyid === key.id);
  return candidates.some(({ sig }) => isSignedBy(envelope.payloadType, payload, sig, key)) ? payload : undefined;
}
