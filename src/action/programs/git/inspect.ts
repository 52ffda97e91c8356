import { noneOf, oneOf, plus, sequence, star } from "../../text/language.ts";
import { COUNT } from "../../text/numbers.ts";
import { lineOf } from "../../text/stream.ts";
import {
  concat,
  dropPrefix,
  isKnown,
  isMany,
  knownPrefix,
  mayStartWith,
  shaped,
  splitKnown,
  type Text,
} from "../../text/text.ts";
import type { Arguments } from "../engine/arguments.ts";
import { isOne } from "../engine/inputs.ts";
import { unclearArgument } from "../engine/program.ts";
import type { Repository } from "./repository.ts";
import { choosing, type Subcommand, type Subcommands, subcommand } from "./subcommand.ts";

const DIFF_FLAGS = `p|u|patch s|no-patch U|unified=? output= raw stat=? numstat shortstat dirstat=? summary compact-summary
  patch-with-stat name-only name-status z color=? no-color color-words=? color-moved=? word-diff=? word-diff-regex=?
  check full-index binary abbrev=? no-abbrev B=? M|find-renames=? C|find-copies=? no-renames diff-filter=? S= G=
  pickaxe-regex pickaxe-all R relative=? a|text b|ignore-space-change w|ignore-all-space ignore-space-at-eol
  ignore-cr-at-eol ignore-blank-lines W|function-context exit-code quiet no-ext-diff no-textconv ext-diff:code
  ignore-submodules=? submodule=? src-prefix=? dst-prefix=? no-prefix minimal patience histogram diff-algorithm=?`;
const HISTORY_FLAGS = `${DIFF_FLAGS} NUM n|max-count= skip= since|after= until|before= author= committer= grep= all-match
  invert-grep i|regexp-ignore-case E|extended-regexp F|fixed-strings P|perl-regexp merges no-merges first-parent not all
  branches=? tags=? remotes=? cherry cherry-pick cherry-mark left-right left-only right-only boundary g|walk-reflogs
  simplify-by-decoration full-history ancestry-path date-order topo-order reverse no-walk=? pretty=? format=? oneline
  abbrev-commit no-abbrev-commit date= relative-date parents children graph decorate=? no-decorate source follow L= m c
  cc r t root no-commit-id notes=? no-notes count objects`;
export const REF_LISTING: string =
  "sort= format= contains=? no-contains=? merged=? no-merged=? points-at= color=? no-color";

const HASH = shaped(plus(oneOf("0123456789abcdef")), "a commit's hash");
const REF_PART = sequence(noneOf("./ \t\n~^:?*[\\"), star(noneOf("/ \t\n~^:?*[\\")));
export const REF_NAME: Text = shaped(sequence(REF_PART, star(sequence("/", REF_PART))), "a branch's name");

export function printsLines(git: Repository, ...shapes: Text[]): void {
  git.call.prints({ kind: "records", shapes, terminator: "\n" });
}

/** The operands that are surely paths. */
export function afterDashes({ operands, operandsBeforeDashes }: Arguments): readonly Text[] {
  return operands.slice(operandsBeforeDashes ?? operands.length);
}

function writeOutput(git: Repository, args: Arguments): void {
  for (const output of args.values("output")) git.call.write(git.output(output));
  // Git reads these flags in several passes, so a value may be taken for a flag after all.
  const stray = args.flags.find(({ given }) => given !== undefined && mayStartWith(given, "--ou"))?.given;
  if (stray) unclearArgument(git.call, stray, "may be taken for --output");
}

/** A file's past contents count as the file: `HEAD:.env` reads `.env`. */
function readNamedBlobs(git: Repository, operands: readonly Text[]): void {
  for (const operand of operands) {
    const [revision, ...rest] = splitKnown(operand, ":");
    if (rest.length !== 1 || !isKnown(revision)) continue;
    const path = dropPrefix(operand, revision.length + 1);
    const base = knownPrefix(path).startsWith("./") ? git.folder : (git.found ?? git.places[0]).workTree;
    git.call.read(concat(base, "/", path), { follow: "none" });
  }
}

function showsHistory(git: Repository, args: Arguments): void {
  writeOutput(git, args);
  readNamedBlobs(git, args.operands);
  if (args.has("p") && afterDashes(args).length > 0) git.readsFiles(afterDashes(args));
}

function diff(git: Repository, args: Arguments): void {
  showsHistory(git, args);
  // Outside a repository, or given a path outside it, git compares any two paths.
  git.call.possibly(() => {
    for (const operand of args.operands) git.call.read(git.path(operand), { tree: true, follow: "none" });
  });
  if (args.has("no-index")) return;
  git.readsFiles(afterDashes(args));
  if (!args.has("cached")) git.refreshesIndex();
}

function revParse(git: Repository, args: Arguments): void {
  const { call } = git;
  if (args.has("show-toplevel") && args.hasOnly("show-toplevel") && args.operands.length === 0) {
    call.prints(...git.places.map((place) => lineOf(place.workTree)));
    // A real repository may be refused for its owner, so only the assumption `git-root` promises an answer.
    const isInWorkTree = git.places.every(({ workTree }) => isKnown(workTree) && !workTree.endsWith("/.git"));
    if (!call.disk && isInWorkTree && git.found?.gitFolders[0] === `${call.startFolder}/.git`) call.neverFails();
  }
  const [revision] = args.operands;
  if (!isOne(args.operands) || !isKnown(revision) || !/^\w[\w/~-]*$/.test(revision)) return;
  if (args.operandsBeforeDashes !== undefined) return;
  // Unless it verifies, it echoes a name that it cannot resolve.
  if (args.hasOnly("short", "verify", "q") && args.has("short", "verify")) call.prints(lineOf(HASH));
  else if (args.hasOnly()) printsLines(git, HASH, revision);
  else if (args.hasOnly("abbrev-ref")) printsLines(git, REF_NAME, revision);
}

function grep(git: Repository, args: Arguments): void {
  for (const file of args.values("f")) git.call.read(git.path(file));
  git.readsFiles(afterDashes(args));
}

function describe(git: Repository, args: Arguments): void {
  if (args.has("dirty")) git.refreshesIndex();
  else if (args.hasOnly("tags", "always", "abbrev", "long") && !args.operands.some(isMany)) printsLines(git, REF_NAME);
}

export const history: Subcommand = subcommand(HISTORY_FLAGS, showsHistory);

/** Subcommands that only look. */
export const INSPECTING: Subcommands = {
  status: subcommand(
    `s|short b|branch porcelain=? long v|verbose u|untracked-files=? ignored=? ignore-submodules=? z show-stash
    ahead-behind no-ahead-behind renames no-renames`,
    (git, args) => {
      if (args.has("v")) git.readsFiles();
      if (git.takesOptionalLocks) git.refreshesIndex();
    },
  ),
  log: history,
  show: history,
  whatchanged: history,
  "diff-tree": history,
  "rev-list": subcommand(HISTORY_FLAGS, (git, args) => {
    showsHistory(git, args);
    if (args.has("count") && args.hasOnly("count", "all")) git.call.prints(lineOf(shaped(COUNT, "a count")));
  }),
  reflog: (git, words) => {
    const [first = ""] = words;
    const isShowing = isKnown(first) && !["expire", "delete", "drop", "write"].includes(first);
    (isShowing ? history : choosing("git reflog", {}))(git, words);
  },
  diff: subcommand(`${DIFF_FLAGS} cached|staged merge-base no-index`, diff),
  "diff-index": subcommand(`${DIFF_FLAGS} cached`, diff),
  "diff-files": subcommand(DIFF_FLAGS, diff),
  shortlog: subcommand("s|summary n|numbered e|email c|committer all no-merges since|after=? until|before=? author=?"),
  blame: subcommand(
    "L= l t s e|show-email w n|show-number f|show-name p|porcelain line-porcelain M=? C=? date=? root abbrev=? b c",
    (git, args) => {
      for (const file of args.operands.slice(-1)) git.call.read(git.path(file), { follow: "none" });
      git.readsFiles(args.operands);
    },
  ),
  grep: subcommand(
    `NUM e= f= i|ignore-case I w|word-regexp v|invert-match h H n|line-number column l|files-with-matches|name-only
    L|files-without-match c|count o|only-matching q|quiet z|null E|extended-regexp F|fixed-strings G|basic-regexp
    P|perl-regexp A|after-context= B|before-context= C|context= p|show-function W|function-context m|max-count= a|text
    cached untracked full-name heading break color=? no-color and or not all-match max-depth=
    O|open-files-in-pager=?:code`,
    grep,
  ),
  "rev-parse": subcommand(
    `verify q|quiet short=? abbrev-ref=? symbolic symbolic-full-name show-toplevel show-prefix show-cdup git-dir
    absolute-git-dir git-common-dir git-path= is-inside-work-tree is-inside-git-dir is-bare-repository
    is-shallow-repository all branches=? tags=? remotes=?`,
    revParse,
  ),
  describe: subcommand(
    "all tags contains abbrev=? always long dirty=? exact-match first-parent match= exclude=",
    describe,
  ),
  "merge-base": subcommand("a|all is-ancestor fork-point octopus independent", (git, args) => {
    if (args.hasOnly()) git.call.prints(lineOf(HASH));
  }),
  "ls-files": subcommand(
    `c|cached d|deleted m|modified o|others i|ignored s|stage u|unmerged k|killed t v z directory no-empty-directory eol
    x|exclude= exclude-standard error-unmatch full-name deduplicate`,
  ),
  "ls-tree": subcommand("d r t l|long z name-only name-status object-only full-name full-tree abbrev=?"),
  "cat-file": subcommand("t s e p batch-check=?", (git, args) => readNamedBlobs(git, args.operands)),
  "show-ref": subcommand("head heads tags d|dereference s|hash=? verify abbrev=? q|quiet"),
  "for-each-ref": subcommand(`${REF_LISTING} count=`),
  "name-rev": subcommand("name-only tags always"),
  "check-ignore": subcommand("q|quiet v|verbose n|non-matching no-index stdin z"),
  "check-attr": subcommand("a|all cached z"),
  "count-objects": subcommand("v|verbose H|human-readable"),
  "show-branch": subcommand("a|all r|remotes list"),
  cherry: subcommand("v"),
  fsck: subcommand("full strict unreachable dangling no-dangling no-reflogs connectivity-only no-progress"),
  version: subcommand("build-options"),
};
