import { concat, isKnown, isMany, type Text } from "../../text/text.ts";
import type { Arguments } from "../engine/arguments.ts";
import { unclearArgument } from "../engine/program.ts";
import { printsLines, REF_LISTING, REF_NAME } from "./inspect.ts";
import { type Repository, TRACKED } from "./repository.ts";
import { checkSetting } from "./settings.ts";
import { choosing, opensEditor, type Subcommands, subcommand } from "./subcommand.ts";

const LISTING = ["l", "contains", "no-contains", "merged", "no-merged", "points-at"];
const CONFIG_READS = ["get", "get-all", "get-regexp", "l"];

function branch(git: Repository, args: Arguments): void {
  if (args.has("show-current") && args.hasOnly("show-current")) printsLines(git, REF_NAME);
  const editsConfig = args.has("d", "D", "m", "M", "c", "C", "u", "unset-upstream", "t");
  if (!editsConfig && (args.operands.length === 0 || args.has(...LISTING))) return;
  git.writesMetadata();
  if (editsConfig || args.operands.length > 1) git.writesConfig(false);
}

function tag(git: Repository, args: Arguments): void {
  if (!args.has("d") && (args.operands.length === 0 || args.has(...LISTING, "n"))) return;
  if (args.has("a") && !args.has("m", "F")) opensEditor(git, "tag without a message");
  for (const file of args.values("F")) git.call.read(git.path(file));
  git.writesMetadata();
}

function config(git: Repository, args: Arguments): void {
  const { call } = git;
  const verb = ["get", "list", "set", "unset"].find((each) => each === args.operands[0]);
  const operands = args.operands.slice(verb ? 1 : 0);
  const home = args.has("global") ? [concat(call.variable("HOME"), "/.gitconfig")] : [];
  const files = [
    ...args.values("f").map((file) => git.path(file)),
    ...home,
    ...(args.has("system") ? ["/etc/gitconfig"] : []),
  ];
  for (const file of files) call.read(file);
  // Flags end at the first operand, so one after it is a value.
  const isFlagFirst = args.flags.every((flag) => flag.operandsBefore <= (verb ? 1 : 0));
  const isLookUp = isFlagFirst && (verb === "get" || verb === "list" || args.has(...CONFIG_READS));
  const isRemoving = verb === "unset" || args.has("unset", "unset-all");
  const hasValue = operands.length > 1 || operands.some(isMany) || !isFlagFirst;
  if (isLookUp || !(isRemoving || hasValue)) return;
  const [key = "", value = ""] = operands;
  checkSetting(call, key, isRemoving || !isFlagFirst ? "" : value);
  for (const file of files) call.write(file);
  if (files.length === 0 || !isFlagFirst) git.writesConfig(true);
}

/** Makes a work tree whose files come from a history. */
export function fillsFolder(git: Repository, path: Text): void {
  if (isMany(path)) unclearArgument(git.call, path, "may be any number of arguments");
  const folder = git.output(path);
  git.call.createParents(folder);
  git.call.write(folder, { tree: true });
  git.call.plantsLinks(concat(folder, "/", TRACKED));
}

function init(git: Repository, args: Arguments): void {
  for (const path of args.operands.every(isMany) ? [".", ...args.operands] : args.operands) {
    const folder = git.path(path);
    const gitFolder = args.has("bare") ? folder : concat(folder, "/.git");
    git.call.createParents(gitFolder);
    git.call.write(gitFolder, { tree: true });
    git.call.possibly(() => git.call.write(gitFolder, { tree: true, follow: "all" }));
  }
  // Run again, it rewrites the repository that a gitfile points to.
  if (args.operands.length === 0 && git.places[0].exists) git.writesConfig(false);
}

function removeWorkTree(git: Repository, args: Arguments): void {
  git.writesMetadata();
  for (const path of args.operands) {
    git.call.remove(git.path(path), { tree: true, follow: "last" });
    // Git first takes it for the last parts of any work tree's path.
    if (!isKnown(path) || !/^\.{0,2}\//.test(path)) unclearArgument(git.call, path, "may name any work tree");
  }
}

/** Subcommands that manage references, settings and work trees. */
export const MANAGING: Subcommands = {
  branch: subcommand(
    `${REF_LISTING} a|all r|remotes l|list v|verbose q|quiet show-current column=? no-column abbrev=? d|delete D m|move M
    c|copy C f|force u|set-upstream-to= unset-upstream t|track=? no-track`,
    branch,
  ),
  tag: subcommand(`${REF_LISTING} l|list n=? a|annotate m|message= F|file= f|force d|delete s|sign:code`, tag),
  "symbolic-ref": subcommand("short q|quiet", (git, args) => {
    if (args.operands.length > 1 || args.operands.some(isMany))
      unclearArgument(git.call, args.operands[0], "is rewritten");
    else printsLines(git, REF_NAME);
  }),
  config: subcommand(
    `global system local f|file= get get-all get-regexp l|list add replace-all unset unset-all bool int type= z|null
    name-only show-origin show-scope default= e|edit:code`,
    config,
  ),
  init: subcommand("q|quiet bare b|initial-branch=", init),
  worktree: choosing("git worktree", {
    list: subcommand("porcelain v|verbose z"),
    prune: subcommand("n|dry-run v|verbose", (git) => git.writesMetadata()),
    remove: subcommand("f|force", removeWorkTree),
    add: subcommand("b= B= d|detach f|force q|quiet checkout no-checkout track no-track", (git, args) => {
      git.runsHooks("post-checkout");
      git.writesMetadata();
      git.writesConfig(false);
      for (const path of args.operands.slice(0, 1)) fillsFolder(git, path);
    }),
  }),
};
