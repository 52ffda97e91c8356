import type { Verdict } from "../verdict.ts";
import type { Proposal, Verifier } from "../verifier.ts";
import type { Envelope } from "./dsse.ts";
import { parseKey, parsePrivateKey } from "./keys.ts";
import { issueReceipt, openReceipt, type ReceiptCheck } from "./receipt.ts";

export { generateKeys, type KeyPair } from "./keys.ts";
export type { Envelope as Receipt, ReceiptCheck };

/** Signs a verdict with a private key in PEM form. */
export function signReceipt(
  verifier: Pick<Verifier, "name" | "settings">,
  proposal: Proposal,
  verdict: Verdict<object>,
  privateKey: string,
): Envelope {
  return issueReceipt(verifier, proposal, verdict, parsePrivateKey(privateKey));
}

/** Checks a receipt against a pinned public key in PEM form. */
export function verifyReceipt(receipt: unknown, publicKey: string): ReceiptCheck {
  return openReceipt(receipt, parseKey(publicKey));
}
