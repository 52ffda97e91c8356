import { isKnown, knownPrefix, show, type Text, unknown } from "../../text/text.ts";
import type { Invocation } from "../invocation.ts";

export interface Address {
  /** In lower case. Undefined where none is written, or it is not known. */
  readonly scheme?: string;
  /** Unknown unless every client would read the same one. */
  readonly host: Text;
  readonly hasCredentials: boolean;
}

const SCHEME = /^([a-z][a-z\d+.-]*):\/\//i;
const AUTHORITY = /^(?:([\w.~%!$&'()*+,;=:-]+)@)?(?:([a-z\d_][\w.-]*)|\[([\da-f:.]+)\])(?::\d*)?$/i;

function addressOf(authority: string | undefined, whole: Text, scheme?: string): Address {
  const parts = authority === undefined ? null : AUTHORITY.exec(authority);
  if (!parts) return { scheme, host: unknown(`the host of ${show(whole)}`), hasCredentials: false };
  return { scheme, host: (parts[2] ?? parts[3]).toLowerCase(), hasCredentials: parts[1] !== undefined };
}

/** Reads `[scheme://][user@]host[:port][/…]`. */
export function parseUrl(url: Text): Address {
  const prefix = knownPrefix(url);
  const scheme = SCHEME.exec(prefix);
  const rest = prefix.slice(scheme?.[0].length ?? 0);
  const end = rest.search(/[/?#]/);
  const authority = end >= 0 ? rest.slice(0, end) : isKnown(url) ? rest : undefined;
  // `file:/x` has a scheme, and some clients read on past a `?` or `#` to find an `@`.
  const isOdd = (!scheme && authority?.endsWith(":")) || /^[^/]*[?#][^/]*@/.test(rest);
  const mayHideAt = !isKnown(url) && !rest.includes("/");
  return addressOf(isOdd || mayHideAt ? undefined : authority, url, scheme?.[1].toLowerCase());
}

/** Reads a URL, or `[user@]host:path` as scp, rsync, tar and git do. Undefined for a local path. */
export function parseRemote(location: Text): Address | undefined {
  const prefix = knownPrefix(location);
  if (SCHEME.test(prefix)) return parseUrl(location);
  const authority = /^((?:[^/:[]|\[[^\]/]*\])+):/.exec(prefix)?.[1];
  if (authority !== undefined) return addressOf(authority, location);
  return isKnown(location) || prefix.includes("/") ? undefined : addressOf(undefined, location);
}

/** States the use of the network for a location of the form `host:path`. */
export function connectsTo(call: Invocation, location: Text): void {
  call.connect(parseRemote(location)?.host ?? unknown(show(location)), { isAuthenticated: true });
}
