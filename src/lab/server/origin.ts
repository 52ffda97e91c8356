import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";

export interface OriginPolicy {
  /** The name or address that the server listens on. */
  host: string;
  allowedOrigins: readonly string[];
}

/**
 * Whether a request may drive the lab. Browsers name the page's origin on every POST and WebSocket; other clients
 * name none. The lab's own page passes when it was opened by address, as localhost or by the name that the server
 * listens on. Any other name could be a stranger's, pointed at this machine (DNS rebinding).
 */
export function isAllowedOrigin(
  { origin, host }: Pick<IncomingHttpHeaders, "origin" | "host">,
  policy: OriginPolicy,
): boolean {
  if (origin === undefined || policy.allowedOrigins.includes(origin)) return true;
  if (!URL.canParse(origin)) return false;
  const page = new URL(origin);
  const name = page.hostname.replace(/^\[|\]$/g, "");
  return page.host === host && (isIP(name) !== 0 || name === "localhost" || name === policy.host);
}
