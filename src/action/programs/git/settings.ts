import { isKnown, show, type Text } from "../../text/text.ts";
import type { Invocation } from "../invocation.ts";

/** Keys whose values are never programs, paths or addresses. */
const HARMLESS_KEY =
  /^(?:user\.(?:name|email)|(?:author|committer)\.(?:name|email)|(?:color|advice|column|i18n)\.[\w.]+|init\.defaultbranch|safe\.directory|core\.(?:autocrlf|eol|safecrlf|filemode|ignorecase|quotepath|abbrev|whitespace|longpaths)|pull\.(?:rebase|ff)|push\.(?:default|autosetupremote)|fetch\.prune|merge\.(?:ff|conflictstyle)|rebase\.autostash|rerere\.enabled|diff\.(?:renames|algorithm|noprefix|mnemonicprefix|context|colormoved)|log\.(?:date|decorate)|status\.(?:short|branch|showuntrackedfiles)|grep\.linenumber|gc\.auto)$/i;
const HARMLESS_SETTING =
  /^(?:core\.pager=(?:cat)?|core\.editor=true|(?:commit|tag)\.gpgsign=false|core\.hookspath=\/dev\/null)$/i;

/** In a repository's own configuration: what any subcommand may run, or pull in from elsewhere. */
export const RUNS_PROGRAM: RegExp =
  /(?:^|\])\s*(fsmonitor|pager|external|textconv|command|clean|smudge|process|driver|program|defaultKeyCommand|alternateRefsCommand|partialClone|promisor|worktreeConfig)\s*=|\[\s*(include|pager)/im;
export const MOVES_HOOKS: RegExp = /(?:^|\])\s*hooksPath\s*=/im;
export const REROUTES: RegExp =
  /(?:^|\])\s*(?:\w*insteadOf|\w*proxy|sshCommand|askPass|helper|uploadpack|receivepack|vcs|curloptResolve|cookieFile)\s*=/im;

/** Quarantines a setting unless it is known to be harmless. */
export function checkSetting(call: Invocation, key: Text, value: Text): void {
  if (isKnown(key) && (HARMLESS_KEY.test(key) || (isKnown(value) && HARMLESS_SETTING.test(`${key}=${value}`)))) return;
  call.opaque("opaque-code", `git's setting ${show(key)} may make it run a program or use other files`);
}

export interface Entry {
  readonly section: string;
  readonly subsection?: string;
  readonly key: string;
  readonly value: string;
}

/** The entries of a configuration file, with names in lower case. Undefined if a line is not plainly written. */
export function entriesOf(config: string): Entry[] | undefined {
  const entries: Entry[] = [];
  let header: RegExpExecArray | null = null;
  for (const line of config.split("\n").map((each) => each.trim())) {
    if (line === "" || /^[#;]/.test(line)) continue;
    const entry = /^([\w-]+)(?:\s*=\s*([^"\\#;]*))?$/.exec(line);
    if (entry && header) {
      entries.push({
        section: header[1].toLowerCase(),
        subsection: header[2],
        key: entry[1].toLowerCase(),
        value: entry[2] ?? "",
      });
      continue;
    }
    header = /^\[([\w-]+)(?: "([^"\\]*)")?\]$/.exec(line);
    if (!header) return undefined;
  }
  return entries;
}
