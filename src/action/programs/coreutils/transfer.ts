import { sequence, union } from "../../text/language.ts";
import { baseName, below, NAME, withoutTrailingSlashes } from "../../text/path-text.ts";
import {
  concat,
  DIGITS,
  isKnown,
  isMany,
  knownSuffix,
  mayBe,
  mayContain,
  shaped,
  show,
  single,
  type Text,
} from "../../text/text.ts";
import type { Arguments } from "../engine/arguments.ts";
import { kindOnDisk } from "../engine/paths.ts";
import { type Models, program, stating, unclearArgument } from "../engine/program.ts";
import type { Invocation, ProgramModel } from "../invocation.ts";

/** What a program does with one source and the path that it lands on. */
type Transfer = (source: Text, target: Text) => void;

const COMMON = "b backup=? S|suffix= t|target-directory= T|no-target-directory v|verbose";
const NO_NAME = union("", ".", "..", "/");
const NUMBERED_BACKUP = shaped(sequence(".~", DIGITS, "~"), ".~1~");

/** Each operand that may be the last, with the sources that go with it. */
function destinationsOf(operands: readonly Text[]): { sources: readonly Text[]; destination: Text }[] {
  const lastSingle = operands.findLastIndex((operand) => !isMany(operand));
  return operands.flatMap((operand, index) => {
    if (index < lastSingle) return [];
    return { sources: index === lastSingle ? operands.slice(0, index) : operands, destination: single(operand) };
  });
}

function intoFolder(call: Invocation, args: Arguments, source: Text, folder: Text, transfer: Transfer): void {
  if (folder === "") return;
  const name = args.has("parents") ? source : baseName(source);
  if (args.has("parents") || !mayBe(name, NO_NAME)) transfer(source, concat(folder, "/", name));
  // A source such as `src/.` or `..` has no name of its own, and its contents land in the folder itself.
  else if (isKnown(name)) transfer(source, concat(folder, "/."));
  else {
    transfer(source, concat(folder, "/", shaped(NAME, show(name))));
    if (args.has("r", "a")) call.possibly(() => transfer(source, concat(folder, "/.")));
  }
}

/** Finds where each source lands: on the destination, or inside it if that is a folder. */
function eachTransfer(call: Invocation, args: Arguments, transfer: Transfer): void {
  if (args.has("t")) {
    for (const folder of args.values("t")) {
      for (const source of args.operands) intoFolder(call, args, single(source), folder, transfer);
    }
    return;
  }
  const readings = destinationsOf(args.operands);
  for (const { sources, destination } of readings) {
    const ending = isKnown(destination) ? `/${destination}` : knownSuffix(destination);
    const hasSeveralSources = sources.filter((source) => !isMany(source)).length > 1;
    const isFolder = hasSeveralSources || args.has("parents") || /\/\.\.?\/*$/.test(ending) || destination === call.cwd;
    const seemsFolder = isFolder || ending.endsWith("/") || kindOnDisk(call, destination) === "folder";
    // Only a folder can take a name that ends in a slash.
    const isImpossibleName = ending.endsWith("/") && call.name !== "mv" && !args.has("r", "a");
    stating(call, readings.length === 1, () => {
      for (const source of sources.map(single)) {
        if (args.has("T")) transfer(source, destination);
        else stating(call, seemsFolder, () => intoFolder(call, args, source, destination, transfer));
        if (!args.has("T") && !isFolder && !isImpossibleName) {
          stating(call, !seemsFolder, () => transfer(source, destination));
        }
      }
    });
  }
}

function backUp(call: Invocation, args: Arguments, target: Text, tree: boolean): void {
  if (!args.has("b", "backup", "S")) return;
  const suffix = args.value("S") ?? call.setting("SIMPLE_BACKUP_SUFFIX") ?? "~";
  if (mayContain(suffix, "/")) unclearArgument(call, suffix, "may move the backup to another folder");
  call.possibly(() => {
    call.remove(target, { tree });
    for (const ending of [suffix, "~", NUMBERED_BACKUP]) {
      const backup = concat(withoutTrailingSlashes(target), ending);
      call.create(backup, { tree });
      call.carriesLinks(target, backup);
    }
  });
}

/** A hard link is a second name for a file, through which it can be read and changed. */
function hardLink(call: Invocation, source: Text, target: Text, tree: boolean): void {
  call.create(target, { tree });
  call.carriesLinks(source, target);
  call.possibly(() => {
    call.read(source, { tree });
    call.write(source, { tree });
  });
}

function copy(call: Invocation, args: Arguments, source: Text, target: Text): void {
  const tree = args.has("r", "a");
  if (args.has("parents")) call.createParents(target);
  if (args.has("l")) {
    hardLink(call, source, target, tree);
    if (tree) call.possibly(() => call.write(source, { tree, follow: "all" }));
  }
  if (args.has("s")) {
    call.symlink(target, source);
    if (tree) call.plantsLinks(below(target));
  }
  const keepsLinks = tree || args.has("d", "P");
  const followsSource = args.has("L", "H") || !keepsLinks;
  call.read(source, { tree, follow: tree && args.has("L") ? "all" : followsSource ? "last" : "none" });
  if (keepsLinks) call.carriesLinks(source, target);
  call.write(target, { tree });
  call.possibly(() => {
    if (tree) call.write(target, { tree, follow: "all" });
    if (keepsLinks || args.has("f", "remove-destination")) call.create(target);
  });
}

function move(call: Invocation, args: Arguments, source: Text, target: Text): void {
  const moved = args.has("strip-trailing-slashes") ? withoutTrailingSlashes(source) : source;
  call.remove(moved, { tree: true });
  call.create(target, { tree: true });
  call.carriesLinks(moved, target);
  call.possibly(() => call.read(moved, { tree: true, follow: "none" }));
}

function link(call: Invocation, args: Arguments, source: Text, target: Text): void {
  if (!args.has("s")) hardLink(call, source, target, false);
  else if (!args.has("r")) call.symlink(target, source);
  else {
    // The link's text is worked out at run time, and points elsewhere once the link is moved.
    call.create(target);
    call.plantsLinks(target);
  }
}

function install(call: Invocation, args: Arguments, source: Text, target: Text): void {
  call.read(source);
  if (args.has("D")) call.createParents(target);
  call.create(target);
}

function transferring(call: Invocation, args: Arguments, each: typeof copy): void {
  eachTransfer(call, args, (source, target) => {
    each(call, args, source, target);
    backUp(call, args, target, call.name === "mv" || args.has("r", "a"));
  });
  if (args.isClear && !args.has("i")) call.leavesStdin();
}

function transferrer(flags: string, each: typeof copy): ProgramModel {
  return program(`${COMMON} ${flags}`, (call, args) => transferring(call, args, each));
}

function ln(call: Invocation, args: Arguments): void {
  transferring(call, args, link);
  const singles = args.operands.filter((operand) => !isMany(operand));
  if (args.has("t") || singles.length > 1) return;
  // A lone operand is linked into the working folder.
  stating(call, args.operands.length === 1, () => {
    for (const source of singles.length === 1 ? singles : args.operands) {
      intoFolder(call, args, single(source), ".", (from, target) => {
        link(call, args, from, target);
        backUp(call, args, target, false);
      });
    }
  });
}

function installFolders(call: Invocation, args: Arguments): void {
  for (const folder of args.operands) {
    call.createParents(folder);
    call.create(folder);
    call.modify(folder);
  }
}

/** Programs that copy, move or link sources to a destination. */
export const TRANSFERS: Models = {
  cp: transferrer(
    `a|archive attributes-only copy-contents d f|force i|interactive H l|link L|dereference n|no-clobber
    P|no-dereference p preserve=? no-preserve= parents r|R|recursive reflink=? remove-destination sparse=
    s|symbolic-link u update=? x|one-file-system Z context=? debug`,
    copy,
  ),
  mv: transferrer("f|force i|interactive n|no-clobber strip-trailing-slashes u update=? Z|context debug", move),
  ln: program(`${COMMON} f|force i|interactive L|logical n|no-dereference P|physical r|relative s|symbolic`, ln),
  link: program("", (call, args) => {
    for (const { sources, destination } of destinationsOf(args.operands)) {
      for (const source of sources) hardLink(call, source, destination, false);
    }
  }),
  install: program(
    `${COMMON} c C|compare d|directory D g|group= m|mode= o|owner= p|preserve-timestamps s|strip:code
    strip-program=:code preserve-context Z context=?`,
    (call, args) => (args.has("d") ? installFolders(call, args) : transferring(call, args, install)),
  ),
};
