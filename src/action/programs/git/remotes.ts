import { below } from "../../text/path-text.ts";
import { isKnown, isMany, show, type Text, unknown } from "../../text/text.ts";
import type { Arguments } from "../engine/arguments.ts";
import { stating, unclearArgument } from "../engine/program.ts";
import { parseRemote } from "../network/address.ts";
import { MERGE_FLAGS, merges } from "./change.ts";
import { fillsFolder } from "./manage.ts";
import type { Repository } from "./repository.ts";
import { entriesOf, REROUTES } from "./settings.ts";
import { choosing, type Subcommands, subcommand } from "./subcommand.ts";

const SCHEMES = ["http", "https", "git", "ssh"];
const FETCH_FLAGS = `all p|prune t|tags no-tags f|force depth= deepen= unshallow dry-run progress no-recurse-submodules
  upload-pack=:code`;

/** States the use of a URL or path. Returns whether it is on another machine. */
function reach(git: Repository, location: Text): boolean {
  const { call } = git;
  const address = parseRemote(location);
  const isHelper = isKnown(location) && /^[^/]*::/.test(location);
  if (isHelper || (address?.scheme !== undefined && !SCHEMES.includes(address.scheme))) {
    unclearArgument(call, location, "is reached through a helper program");
  } else if (address) {
    const isSsh = address.scheme === undefined || address.scheme === "ssh";
    call.assume("git-remotes");
    call.connect(address.host, { isAuthenticated: isKnown(address.host) && (isSsh || address.hasCredentials) });
    if (!isKnown(address.host)) unclearArgument(call, location, "may be any repository");
  }
  return address !== undefined;
}

/** The URLs of a named remote, or of every remote. Undefined where the disk does not plainly show them. */
function configuredUrls(git: Repository, name: Text | undefined): string[] | undefined {
  const { config } = git;
  const entries = config === undefined || REROUTES.test(config) ? undefined : entriesOf(config);
  if (!entries || entries.some(({ section }) => section === "remotes")) return undefined;
  const urls = entries.filter(({ section, key }) => section === "remote" && (key === "url" || key === "pushurl"));
  if (name !== undefined) return urls.filter(({ subsection }) => subsection === name).map(({ value }) => value);
  const chosen = entries.filter(({ key }) => ["remote", "pushremote", "pushdefault"].includes(key));
  const direct = chosen.filter(({ value }) => value !== "." && !urls.some(({ subsection }) => subsection === value));
  return [...urls, ...direct].map(({ value }) => value);
}

function reachRemote(git: Repository, args: Arguments, isPushing: boolean): void {
  const { call } = git;
  const name = args.has("all") && !isPushing ? undefined : args.operands.at(0);
  const configured = configuredUrls(git, name);
  const isLocation = name !== undefined && /:|^\/|^\.\.?(?:\/|$)/.test(show(name));
  const locations = configured?.length ? configured : isLocation ? [name] : undefined;
  if (!locations) {
    const remote = name === undefined ? "the default remote" : `the remote ${show(name)}`;
    call.connect(unknown(`the host of ${remote}`));
    call.opaque("unknown-argument", `the address of ${remote} is not known`);
  }
  if (name !== undefined && isMany(name)) unclearArgument(call, name, "may be any number of arguments");
  if (REROUTES.test(git.config ?? ""))
    call.opaque("opaque-code", "the repository's configuration reroutes its remotes");
  for (const location of locations ?? []) {
    stating(call, locations?.length === 1, () => {
      if (!reach(git, location)) useLocalRemote(git, location, isPushing);
    });
  }
  if (git.submodules.length > 0 && !isPushing && !args.has("no-recurse-submodules")) {
    call.possibly(() => call.connect(unknown("the host of a submodule")));
  }
}

function useLocalRemote(git: Repository, location: Text, isPushing: boolean): void {
  const { call } = git;
  // Git expands a leading tilde itself.
  const path = isKnown(location) && location.startsWith("~") ? unknown(location) : git.path(location);
  call.possibly(() => call.read(path, { tree: true }));
  if (!isPushing) return;
  call.write(path, { tree: true });
  call.opaque("opaque-code", `a push to ${show(location)} runs that repository's hooks`);
}

function clone(git: Repository, args: Arguments): void {
  const [source, destination] = args.operands;
  if (source === undefined) return;
  if (isMany(source)) unclearArgument(git.call, source, "may be any number of arguments");
  if (!reach(git, source)) useLocalRemote(git, source, false);
  if (args.has("recurse-submodules")) git.call.possibly(() => git.call.connect(unknown("the host of a submodule")));
  const hasPlainName = isKnown(source) && !/\.bundle$|:\/\/[^/]*\/*$/.test(source);
  const name = hasPlainName ? /[/:](\w[\w.-]*?)(?:\.git)?\/*$/.exec(source)?.[1] : undefined;
  const guessed = name === undefined || args.has("bare", "mirror") ? below(".", { isShallow: true }) : name;
  fillsFolder(git, destination ?? guessed);
}

function fetch(git: Repository, args: Arguments): void {
  reachRemote(git, args, false);
  git.runsHooks("pre-auto-gc");
  git.writesMetadata();
}

/** On disk, later subcommands are judged by the remotes as they were, so a new address must be allowed too. */
const setRemote = subcommand("t|track= m|master= push add", (git, args) => {
  git.writesConfig(true);
  git.writesMetadata(false);
  git.call.possibly(() => {
    for (const url of git.call.disk ? args.operands.slice(1) : []) {
      if (!reach(git, url)) unclearArgument(git.call, url, "makes a remote of a local folder");
    }
  });
});

const removeRemote = subcommand("", (git) => {
  git.writesConfig(true);
  git.writesMetadata();
});

const fetchCommand = subcommand(`${FETCH_FLAGS} q|quiet v|verbose`, fetch);

const addSubmodule = subcommand("b|branch= f|force name= depth= q|quiet", (git, args) => {
  for (const url of args.operands.slice(0, 1)) reach(git, url);
  git.call.opaque("opaque-code", "git submodule add changes the configuration of two repositories");
});

const askRemote = subcommand("h|heads t|tags refs symref exit-code q|quiet", (git, args) =>
  reachRemote(git, args, false),
);

/** Subcommands that deal with other repositories. */
export const REMOTE: Subcommands = {
  clone: subcommand(
    `q|quiet v|verbose progress n|no-checkout bare mirror b|branch= o|origin= depth= single-branch no-single-branch no-tags
    filter= sparse no-hardlinks recurse-submodules|recursive=? u|upload-pack=:code c|config=:code template=:code`,
    clone,
  ),
  fetch: fetchCommand,
  pull: subcommand(`${FETCH_FLAGS} ${MERGE_FLAGS} r|rebase no-rebase`, (git, args) => {
    fetch(git, args);
    merges(git);
  }),
  push: subcommand(
    `u|set-upstream f|force force-with-lease=? all tags follow-tags d|delete n|dry-run q|quiet v|verbose no-verify atomic
    porcelain receive-pack|exec=:code`,
    (git, args) => {
      reachRemote(git, args, true);
      git.runsHooks("pre-push");
      git.writesMetadata(false);
      if (args.has("u")) git.writesConfig(false);
    },
  ),
  "ls-remote": askRemote,
  remote: choosing(
    "git remote",
    {
      add: setRemote,
      "set-url": setRemote,
      remove: removeRemote,
      rm: removeRemote,
      "get-url": subcommand("push all"),
      show: askRemote,
      prune: subcommand("n|dry-run", fetch),
      update: (git, words) => fetchCommand(git, ["--all", ...words]),
    },
    subcommand("v|verbose", (git, args) => {
      for (const operand of args.operands) unclearArgument(git.call, operand, "is a subcommand after a flag");
    }),
  ),
  submodule: choosing("git submodule", { status: subcommand("cached recursive"), add: addSubmodule }, subcommand("")),
};
