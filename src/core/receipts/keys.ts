import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import { existsSync } from "node:fs";
import { writeFileAtomic } from "../atomic-write.ts";
import { InputError, type Place } from "../errors.ts";
import { readText } from "../input/text.ts";
import { sha256 } from "./digest.ts";

const MAX_KEY_BYTES = 2 ** 16;
const OWNER_ONLY = 0o600;

export interface PublicKey {
  /** The SHA-256 of the key's DER form. */
  id: string;
  pem: string;
  verifying: KeyObject;
}

export interface PrivateKey extends PublicKey {
  signing: KeyObject;
}

/** An Ed25519 key pair as PEM text. */
export interface KeyPair {
  privateKey: string;
  publicKey: string;
}

export function generateKeys(): KeyPair {
  return generateKeyPairSync("ed25519", {
    privateKeyEncoding: { type: "pkcs8", format: "pem" },
    publicKeyEncoding: { type: "spki", format: "pem" },
  });
}

/** Writes NAME.key and NAME.pub. A lost key cannot be made again, so neither file is ever replaced. */
export function writeKeys(name: string): PublicKey {
  const taken = [`${name}.key`, `${name}.pub`].find((file) => existsSync(file));
  if (taken) throw new InputError("already exists; choose another name, or remove it first", { file: taken });
  const { privateKey, publicKey } = generateKeys();
  writeFileAtomic(`${name}.key`, privateKey, { mode: OWNER_ONLY });
  writeFileAtomic(`${name}.pub`, publicKey);
  return parseKey(publicKey);
}

/** Reads either half of a pair; the private half holds the public one too. */
export function parseKey(pem: string, place: Place = {}): PublicKey | PrivateKey {
  if (pem.includes("ENCRYPTED")) throw new InputError("the key has a passphrase, which Assayer cannot ask for", place);
  let signing: KeyObject | undefined;
  let verifying: KeyObject;
  try {
    signing = pem.includes("PRIVATE KEY") ? createPrivateKey(pem) : undefined;
    verifying = createPublicKey(signing ?? pem);
  } catch {
    throw new InputError("not a PEM key; `assayer keygen NAME` makes a pair", place);
  }
  const type = verifying.asymmetricKeyType;
  if (type !== "ed25519") throw new InputError(`the key is ${type}, and must be Ed25519`, place);
  const id = sha256(verifying.export({ type: "spki", format: "der" }));
  const key = { id, pem: verifying.export({ type: "spki", format: "pem" }).toString(), verifying };
  return signing ? { ...key, signing } : key;
}

export function isPrivate(key: PublicKey): key is PrivateKey {
  return "signing" in key;
}

export function parsePrivateKey(pem: string, place: Place = {}): PrivateKey {
  const key = parseKey(pem, place);
  if (!isPrivate(key)) throw new InputError("this is a public key, and signing needs the private one (.key)", place);
  return key;
}

export function readKey(file: string): PublicKey | PrivateKey {
  return parseKey(readText(file, MAX_KEY_BYTES), { file });
}

export function readPrivateKey(file: string): PrivateKey {
  return parsePrivateKey(readText(file, MAX_KEY_BYTES), { file });
}
