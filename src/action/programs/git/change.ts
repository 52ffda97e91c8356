import { below } from "../../text/path-text.ts";
import { concat, isKnown, isMany } from "../../text/text.ts";
import type { Arguments } from "../engine/arguments.ts";
import { unclearArgument } from "../engine/program.ts";
import { afterDashes, history } from "./inspect.ts";
import type { Repository } from "./repository.ts";
import { choosing, opensEditor, type Subcommands, subcommand } from "./subcommand.ts";

const COMMIT_HOOKS = ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "post-rewrite", "pre-auto-gc"];
const MERGE_HOOKS = [...COMMIT_HOOKS, "pre-merge-commit", "post-merge", "pre-rebase", "post-checkout"];
const PICK_FLAGS =
  "n|no-commit no-edit e|edit:code m|mainline= s|signoff x ff allow-empty abort skip quit continue:code";
export const MERGE_FLAGS: string = `ff no-ff ff-only squash commit no-commit no-edit e|edit:code stat n|no-stat q|quiet
  v|verbose autostash no-autostash allow-unrelated-histories X|strategy-option= no-verify signoff`;

export function merges(git: Repository): void {
  git.runsHooks(...MERGE_HOOKS);
  git.readsFiles();
  git.checksOut();
}

function commit(git: Repository, args: Arguments): void {
  const fixup = args.value("fixup");
  const isPlainFixup = fixup !== undefined && isKnown(fixup) && !fixup.includes(":");
  if (!args.has("m", "F", "C", "no-edit", "dry-run") && !isPlainFixup) opensEditor(git, "commit without a message");
  for (const file of args.values("F")) if (file !== "-") git.call.read(git.path(file));
  if (args.has("a") || args.operands.length > 0) git.readsFiles(args.operands);
  git.runsHooks(...COMMIT_HOOKS);
  git.writesMetadata();
}

/** With no index, even a switch that stays on the same commit writes every file. */
function hasIndex({ call, found }: Repository): boolean {
  if (!found) return true;
  const index = concat(found.gitFolders[0], "/index");
  call.reliesOn(index, "git's index");
  return !call.disk || (isKnown(index) && call.disk.kindOf(index) === "file");
}

function changesBranch(git: Repository, args: Arguments): void {
  git.runsHooks("post-checkout");
  const [start] = args.operands;
  const staysInPlace = (start === undefined || start === "HEAD") && args.hasOnly("b", "B", "c", "C", "q", "d");
  if (staysInPlace && args.operands.length <= 1 && hasIndex(git)) git.writesMetadata();
  else git.checksOut();
  // Starting from a remote's branch records it as the upstream.
  if (start !== undefined && start !== "HEAD") git.writesConfig(false);
}

/** A lone operand may be a branch or a path, so it is taken to change any file. */
function checkout(git: Repository, args: Arguments): void {
  const { operands, operandsBeforeDashes } = args;
  const dashed = afterDashes(args);
  const hasPaths =
    operandsBeforeDashes === undefined ? operands.filter((each) => !isMany(each)).length > 1 : !dashed.every(isMany);
  if (!hasPaths && operands[0] !== ".") {
    changesBranch(git, args);
    return;
  }
  git.runsHooks("post-checkout");
  git.checksOut(operandsBeforeDashes === undefined ? operands : dashed);
}

function restore(git: Repository, args: Arguments): void {
  git.runsHooks("post-checkout");
  if (args.has("S") && !args.has("W")) git.writesMetadata();
  else git.checksOut(args.operands);
}

function apply(git: Repository, args: Arguments): void {
  for (const file of args.operands) if (file !== "-") git.call.read(git.path(file));
  git.readsFiles();
  if (args.has("check", "stat", "numstat", "summary") && !args.has("apply", "reject", "3")) return;
  if (args.has("cached")) git.writesMetadata();
  else git.checksOut();
}

function formatPatch(git: Repository, args: Arguments): void {
  if (args.has("stdout")) return;
  const folder = git.output(args.value("o") || ".");
  const patch = concat(below(folder, { isShallow: true }), ".patch");
  git.call.createParents(concat(folder, "/0001.patch"));
  git.call.write(patch);
}

function move(git: Repository, args: Arguments): void {
  if (args.has("n")) return;
  git.call.run(["mv", "--", ...args.operands], { cwd: git.folder });
  git.writesMetadata();
}

const stashAway = subcommand(
  "m|message= u|include-untracked a|all k|keep-index no-keep-index S|staged q|quiet p|patch:code",
  (git) => {
    git.readsFiles();
    git.checksOut();
  },
);
const unstash = subcommand("index q|quiet", (git) => git.checksOut());
const dropStash = subcommand("q|quiet", (git) => git.writesMetadata());
const pick = subcommand(PICK_FLAGS, merges);
const add = subcommand(
  `A|all u|update f|force n|dry-run v|verbose N|intent-to-add renormalize ignore-errors chmod= p|patch:code
  i|interactive:code e|edit:code`,
  (git, args) => {
    git.readsFiles(args.operands);
    git.writesMetadata();
  },
);

/** Subcommands that change the index, the history or the work tree. */
export const CHANGING: Subcommands = {
  add,
  stage: add,
  commit: subcommand(
    `m|message= F|file= C|reuse-message= fixup= a|all amend no-edit e|edit:code p|patch:code S|gpg-sign=?:code no-gpg-sign
    author= date= reset-author s|signoff n|no-verify allow-empty allow-empty-message cleanup= q|quiet v|verbose dry-run
    o|only i|include`,
    commit,
  ),
  checkout: subcommand(
    "b= B= orphan= d|detach f|force q|quiet t|track=? no-track ours theirs m|merge p|patch:code",
    checkout,
  ),
  switch: subcommand(
    "c|create= C|force-create= orphan= d|detach f|force|discard-changes q|quiet t|track=? no-track m|merge",
    changesBranch,
  ),
  restore: subcommand("s|source= S|staged W|worktree q|quiet ours theirs p|patch:code", restore),
  reset: subcommand("soft mixed hard merge keep q|quiet N p|patch:code", (git, args) =>
    args.has("hard", "merge", "keep") ? git.checksOut() : git.writesMetadata(),
  ),
  rm: subcommand("r f|force n|dry-run cached q|quiet ignore-unmatch", (git, args) => {
    git.writesMetadata();
    if (!args.has("cached", "n")) git.removesFiles(args.operands);
  }),
  mv: subcommand("f|force k n|dry-run v|verbose", move),
  clean: subcommand("d f|force n|dry-run q|quiet x X e|exclude=", (git, args) => {
    if (!args.has("n")) git.removesFiles(args.operands);
  }),
  stash: choosing(
    "git stash",
    {
      push: stashAway,
      save: stashAway,
      pop: unstash,
      apply: unstash,
      drop: dropStash,
      clear: dropStash,
      list: history,
      show: history,
    },
    stashAway,
  ),
  merge: subcommand(`${MERGE_FLAGS} m|message= abort quit continue:code`, merges),
  rebase: subcommand(
    `onto= root keep-base q|quiet v|verbose autostash no-autostash X|strategy-option= no-verify abort quit skip:code
    continue:code i|interactive:code x|exec=:code`,
    merges,
  ),
  "cherry-pick": pick,
  revert: pick,
  apply: subcommand(
    `check stat numstat summary apply index cached 3|3way R|reverse reject p= C= v|verbose q|quiet whitespace= recount
    ignore-whitespace ignore-space-change unidiff-zero allow-empty include= exclude=`,
    apply,
  ),
  am: subcommand("3|3way s|signoff q|quiet k|keep whitespace= ignore-whitespace abort skip continue", (git, args) => {
    for (const file of args.operands) git.call.read(git.path(file), { tree: true });
    git.runsHooks("applypatch-msg", "pre-applypatch", "post-applypatch");
    merges(git);
  }),
  "format-patch": subcommand(
    "NUM o|output-directory= stdout n|numbered N|no-numbered s|signoff root q|quiet",
    formatPatch,
  ),
  archive: subcommand("o|output= format= prefix= v|verbose NUM", (git, args) => {
    git.readsFiles();
    for (const output of args.values("o")) git.call.write(git.output(output));
  }),
  bundle: choosing("git bundle", {
    create: subcommand("q|quiet all branches tags", (git, args) => {
      for (const file of args.operands.slice(0, 1)) {
        if (isMany(file)) unclearArgument(git.call, file, "may be any number of arguments");
        git.call.write(git.output(file));
      }
    }),
  }),
  gc: subcommand("aggressive auto prune=? no-prune q|quiet", (git) => {
    git.runsHooks("pre-auto-gc");
    git.writesMetadata();
  }),
  "update-index": subcommand(
    "refresh q assume-unchanged no-assume-unchanged skip-worktree no-skip-worktree chmod=",
    (git, args) => {
      git.readsFiles(args.operands);
      git.writesMetadata();
    },
  ),
};
