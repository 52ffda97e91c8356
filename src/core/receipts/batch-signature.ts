import { sha256 } from "./digest.ts";
import { isSignedBy, signPayload } from "./dsse.ts";
import type { PrivateKey, PublicKey } from "./keys.ts";

/** Shows that one digest belongs to a signed batch. */
export interface BatchProof {
  keyid: string;
  /** The siblings on the way from the digest to the root of a Merkle tree. */
  path: string[];
  /** Of the root. */
  signature: string;
}

const MAX_REMEMBERED_ROOTS = 1024;

// The prefixes keep an inner node from passing as a leaf.
function leaf(digest: string): string {
  return sha256(`leaf ${digest}`);
}

function parent(one: string, other: string): string {
  return sha256(one < other ? `node ${one} ${other}` : `node ${other} ${one}`);
}

/** Signs any number of digests with one signature. */
export function signBatch(type: string, digests: readonly string[], key: PrivateKey): BatchProof[] {
  if (digests.length === 0) return [];
  const paths: string[][] = digests.map(() => []);
  let level = digests.map(leaf);
  for (let height = 0; level.length > 1; height++) {
    for (const [index, path] of paths.entries()) {
      const sibling = (index >> height) ^ 1;
      if (sibling < level.length) path.push(level[sibling]);
    }
    const above: string[] = [];
    for (let left = 0; left < level.length; left += 2) {
      above.push(left + 1 < level.length ? parent(level[left], level[left + 1]) : level[left]);
    }
    level = above;
  }
  const signature = signPayload(type, Buffer.from(level[0]), key);
  return paths.map((path) => ({ keyid: key.id, path, signature }));
}

/** Checks proofs against one pinned key, and pays for each batch's signature once. */
export class BatchChecker {
  readonly key: PublicKey;
  /** How many Ed25519 signatures it has checked. */
  signatureChecks = 0;
  private readonly type: string;
  private readonly outcomes = new Map<string, boolean>();

  constructor(type: string, key: PublicKey) {
    this.type = type;
    this.key = key;
  }

  covers(digest: string, { keyid, path, signature }: BatchProof): boolean {
    if (keyid !== this.key.id) return false;
    const root = path.reduce((node, sibling) => parent(node, sibling), leaf(digest));
    let outcome = this.outcomes.get(root + signature);
    if (outcome === undefined) {
      outcome = isSignedBy(this.type, Buffer.from(root), signature, this.key);
      this.signatureChecks += 1;
      if (this.outcomes.size >= MAX_REMEMBERED_ROOTS) this.outcomes.clear();
      this.outcomes.set(root + signature, outcome);
    }
    return outcome;
  }
}
