import { ANYTHING, noneOf, plus, sequence } from "../../text/language.ts";
import { below } from "../../text/path-text.ts";
import { concat, isKnown, isMany, mayBe, type Text, unknown } from "../../text/text.ts";
import type { Arguments } from "../engine/arguments.ts";
import { within } from "../engine/paths.ts";
import { asksForHelp, readArguments, type Syntax, stating, unclearArgument } from "../engine/program.ts";
import type { Invocation, ProgramModel } from "../invocation.ts";
import { connectsTo } from "../network/address.ts";

const SYNTAX: Syntax = {
  flags: `A|catenate|concatenate c|create delete d|diff|compare r|append t|list u|update x|extract|get f|file=
    C|directory= g|listed-incremental=:write index-file=:write T|files-from=:list X|exclude-from=:read exclude=:filter
    exclude-vcs exclude-vcs-ignores exclude-backups exclude-caches exclude-caches-all null no-null recursion no-recursion
    verbatim-files-from anchored no-anchored ignore-case wildcards no-wildcards ignore-failed-read S|sparse occurrence=?
    k|keep-old-files keep-newer-files skip-old-files overwrite overwrite-dir no-overwrite-dir keep-directory-symlink
    U|unlink-first remove-files W|verify O|to-stdout to-command=:code I|use-compress-program=:code
    F|info-script|new-volume-script=:code rmt-command=:code rsh-command=:code checkpoint=? checkpoint-action=:code
    group= owner= mode= mtime= clamp-mtime m|touch o no-same-owner same-owner no-same-permissions numeric-owner
    p|preserve-permissions|same-permissions sort= s|preserve-order acls no-acls xattrs no-xattrs selinux force-local
    b|blocking-factor= B|read-full-records i|ignore-zeros H|format= posix pax-option= V|label= a|auto-compress j|bzip2
    J|xz lzip lzma zstd z|gzip|gunzip|ungzip Z|compress h|dereference hard-dereference N|newer|after-date= newer-mtime=
    one-file-system P|absolute-names strip-components= transform|xform= full-time l|check-links totals=? utc v|verbose
    warning= show-transformed-names quoting-style=`,
  isPartial: true,
  settings: ["TAR_OPTIONS", "TAPE", "GZIP", "XZ_OPT", "BZIP2", "BZIP"],
};
const LETTERS_WITH_VALUE = "bCfFgHIKLNTVX";
const REMOTE_ARCHIVE = sequence(plus(noneOf("/")), ":", ANYTHING);

/** Rewrites `tar czf a.tgz x` as `tar -c -z -f a.tgz x`. */
function withDashes(call: Invocation): readonly Text[] {
  const [first, ...rest] = call.args;
  if (first !== undefined && !isKnown(first)) {
    if (mayBe(first, sequence(noneOf("-"), ANYTHING))) unclearArgument(call, first, "may hold any flags");
  }
  if (first === undefined || !isKnown(first) || first.startsWith("-")) return call.args;
  const flags = [...first].flatMap((letter) => [
    `-${letter}`,
    ...rest.splice(0, LETTERS_WITH_VALUE.includes(letter) ? 1 : 0),
  ]);
  return [...flags, ...rest];
}

/** Each `-C` moves on from the one before, and holds for the operands after it. */
function folderAt(args: Arguments, operandIndex: number): Text {
  const moves = args.flags.filter((flag) => flag.name === "C" && flag.operandsBefore <= operandIndex);
  return moves.reduce<Text>((folder, move) => within(folder, move.given ?? "."), ".");
}

function useArchive(call: Invocation, args: Arguments, archive: Text): void {
  if (!args.has("force-local") && mayBe(archive, REMOTE_ARCHIVE)) {
    stating(call, isKnown(archive), () => connectsTo(call, archive));
    unclearArgument(call, archive, "may name an archive on another machine");
  }
  if (args.has("c", "r", "u", "A", "delete")) call.write(archive);
  if (!args.has("c")) call.read(archive);
}

function pack(call: Invocation, args: Arguments): void {
  const follow = args.has("h") ? "all" : "none";
  // Tar decodes backslash escapes in the names that it is given.
  const members = args.operands.map((name, index) =>
    isKnown(name) && name.includes("\\") ? unknown(name) : within(folderAt(args, index), name),
  );
  for (const member of members) {
    stating(call, !args.has("exclude", "X", "no-recursion"), () => call.read(member, { tree: true, follow }));
    if (args.has("A")) call.read(member);
    if (args.has("remove-files")) call.remove(member, { tree: true, follow });
  }
  if (args.has("remove-files") && (args.has("T") || args.operands.some((name) => !isKnown(name)))) {
    call.opaque("unknown-argument", "tar --remove-files deletes files that are not all named");
  }
}

/** States what unpacking an archive can do: it writes through links that exist, and makes new ones. */
export function unpacksInto(call: Invocation, folder: Text): void {
  const inside = concat(folder, "/.");
  call.write(inside, { tree: true });
  call.possibly(() => call.write(inside, { tree: true, follow: "all" }));
  call.plantsLinks(below(folder));
}

function unpack(call: Invocation, args: Arguments): void {
  for (const { name, spelling } of args.flags) {
    if (["P", "transform", "T", "g"].includes(name)) {
      call.opaque("unknown-flag", `tar ${spelling} lets an archive's members land anywhere`);
    }
  }
  const mayHaveNoMembers = args.operands.every(isMany);
  const folders = args.operands.map((_, index) => folderAt(args, index));
  if (mayHaveNoMembers) folders.push(folderAt(args, args.operands.length));
  for (const folder of new Set(folders)) unpacksInto(call, folder);
}

export const tar: ProgramModel = (call) => {
  if (asksForHelp(call)) return;
  const args = readArguments(call, SYNTAX, withDashes(call));
  for (const archive of args.values("f")) if (archive !== "-") useArchive(call, args, archive);
  if (args.has("c", "r", "u", "A")) pack(call, args);
  if (args.has("x") && !args.has("O")) unpack(call, args);
  if (args.has("d")) call.possibly(() => call.read(unknown("a member of the archive")));
};
