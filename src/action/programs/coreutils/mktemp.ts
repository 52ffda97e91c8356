import { oneOf, plus } from "../../text/language.ts";
import { lineOf } from "../../text/stream.ts";
import { concat, isKnown, mayBe, show, type Text } from "../../text/text.ts";
import type { Arguments } from "../engine/arguments.ts";
import { program } from "../engine/program.ts";
import type { Invocation, ProgramModel } from "../invocation.ts";
import { ALPHANUMERIC } from "./printers.ts";

function makeTemporary(call: Invocation, args: Arguments): void {
  call.leavesStdin();
  const template = args.operands[0] ?? "tmp.XXXXXXXXXX";
  const parts = isKnown(template) ? /^(.*?)(?<!X)(X{3,})([^X/]*)$/s.exec(template) : null;
  if (!parts) {
    call.opaque("unknown-argument", `mktemp's template ${show(template)} is not understood`);
    return;
  }
  const random = { language: plus(oneOf(ALPHANUMERIC)), label: parts[2], isNeverLink: !args.has("u") };
  const suffix = args.value("suffix") ?? "";
  const name = concat(parts[1], random, parts[3], suffix);
  const folders = temporaryFolders(call, args);
  const paths = folders ? folders.map((folder) => concat(folder, "/", name)) : [name];
  if (!args.has("u")) for (const path of paths) call.create(path);
  if (args.isClear) call.prints(...paths.map(lineOf));
}

/** Each folder that mktemp may put its template in; undefined where the template is the whole path. */
function temporaryFolders(call: Invocation, args: Arguments): Text[] | undefined {
  if (args.operands.length > 0 && !args.has("p", "tmpdir", "t")) return undefined;
  const given = args.flags.findLast((flag) => flag.name === "p" || flag.name === "tmpdir")?.given ?? "";
  const setting = call.setting("TMPDIR") ?? "";
  const folders: Text[] = [];
  // An empty choice passes the turn to the next.
  for (const choice of args.has("t") ? [setting, given, "/tmp"] : [given, setting, "/tmp"]) {
    if (choice !== "") folders.push(isKnown(choice) ? choice.replace(/\/$/, "") : choice);
    if (!mayBe(choice, "")) break;
  }
  return folders;
}

export const mktemp: ProgramModel = program("d|directory u|dry-run q|quiet suffix= p= tmpdir=? t", makeTemporary);
