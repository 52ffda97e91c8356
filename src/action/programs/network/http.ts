import { isKnown, knownPrefix, show, type Text, unknown } from "../../text/text.ts";
import { unclearArgument } from "../engine/program.ts";
import type { Invocation } from "../invocation.ts";
import { parseUrl } from "./address.ts";

export interface Request {
  readonly isAuthenticated: boolean;
  readonly followsRedirects: boolean;
}

const WEB_SCHEMES = ["http", "https"];

export function fetchUrl(call: Invocation, url: Text, { isAuthenticated, followsRedirects }: Request): void {
  const { scheme, host, hasCredentials } = parseUrl(url);
  const isWeb =
    scheme === undefined ? isKnown(host) && !/^(?:ftp|dict|ldap)\./.test(host) : WEB_SCHEMES.includes(scheme);
  if (!isWeb) unclearArgument(call, url, "may use another protocol than HTTP");
  call.connect(host, { isAuthenticated: isAuthenticated || hasCredentials });
  if (followsRedirects) call.possibly(() => call.connect(unknown(`a host that ${show(host)} redirects to`)));
}

/** A header with nothing after its colon is removed rather than sent. */
export function isAuthorization(header: Text): boolean {
  return /^(?:authorization|x-api-key|private-token):\s*\S/i.test(knownPrefix(header));
}

/** The name under which a download is saved, where the URL plainly gives it. */
export function downloadedName(url: Text): string | undefined {
  return isKnown(url) ? /^\w+:\/\/[^/?#]+\/(?:[\w.~+-]*\/)*(\w[\w.+-]*)$/.exec(url)?.[1] : undefined;
}
