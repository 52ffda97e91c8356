import { hash } from "node:crypto";
import canonicalize from "canonicalize";

export function sha256(data: string | Uint8Array): string {
  return hash("sha256", data, "hex");
}

/** The SHA-256 of a value's canonical JSON (RFC 8785), so that spacing and key order do not matter. */
export function digestJson(value: object): string {
  return sha256(canonicalize(value) as string);
}

/** Node skips stray characters and spare bits; here any text but the one exact spelling gives undefined. */
export function decodeBase64(text: string): Buffer | undefined {
  const bytes = Buffer.from(text, "base64");
  return bytes.toString("base64") === text ? bytes : undefined;
}
