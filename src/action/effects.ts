import { complement, intersection, type Language, NOTHING } from "./text/language.ts";
import { languageOf, type Text } from "./text/text.ts";

export type EffectKind = "read" | "write" | "delete" | "execute" | "network" | "tool";

/** Something that an action may do, to a resolved path, a program, a host or a tool. */
export interface Effect {
  kind: EffectKind;
  target: Text;
  /** What does it: a program, or a redirection. */
  by: string;
  /** It happens when the named inputs exist and each step succeeds. */
  isCertain: boolean;
  /** It reaches only files that exist, as reading or deleting does. */
  needsExistingFile?: boolean;
  /** It writes only copies of what is in these folders, below the known folder of its target. */
  mirrors?: readonly string[];
  /** Values of the target that were looked for on disk, and are stated as effects of their own if found. */
  except?: Language;
  isAuthenticated?: boolean;
}

/** Every target that an effect may have. */
export function valuesOf({ target, except = NOTHING }: Effect): Language {
  return intersection(languageOf(target), complement(except));
}

const VERBS: Record<EffectKind, [certain: string, possible: string]> = {
  read: ["reads", "may read"],
  write: ["writes", "may write"],
  delete: ["deletes", "may delete"],
  execute: ["runs", "may run"],
  network: ["connects to", "may connect to"],
  tool: ["calls", "may call"],
};

/** "touch writes", "rm may delete". */
export function describeDeed({ kind, by }: Effect, isCertain: boolean): string {
  return `${by} ${VERBS[kind][isCertain ? 0 : 1]}`;
}

export function normalHost(host: string): string {
  return host.toLowerCase().replace(/\.$/, "");
}
