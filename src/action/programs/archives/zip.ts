import { concat, dropPrefix, isMany, knownPrefix, knownSuffix, mayContain, mayStartWith } from "../../text/text.ts";
import type { Arguments } from "../engine/arguments.ts";
import { type Models, mayReadAnything, program, stating, unclearArgument } from "../engine/program.ts";
import type { Invocation } from "../invocation.ts";
import { unpacksInto } from "./tar.ts";

function zip(call: Invocation, args: Arguments): void {
  const [archive, ...files] = args.operands;
  if (archive === undefined) return;
  // The lists of -x and -i run on to the next flag, and may come from a file.
  const lists = args.flags.filter(({ name }) => name === "x" || name === "i");
  if (isMany(archive) || lists.some((list) => list.operandsBefore === 0)) {
    unclearArgument(call, archive, "may not be the archive");
  }
  if ([...args.values("x", "i"), ...(lists.length > 0 ? files : [])].some((word) => mayStartWith(word, "@"))) {
    mayReadAnything(call, "a list of patterns");
  }
  const names = knownSuffix(archive).endsWith(".zip") ? [archive] : [archive, concat(archive, ".zip")];
  for (const name of archive === "-" ? [] : names) {
    call.write(name);
    call.possibly(() => {
      call.read(name);
      call.create(name);
    });
  }
  const options = { tree: args.has("r"), follow: args.has("y") ? "none" : args.has("r") ? "all" : "last" } as const;
  for (const [index, file] of files.entries()) {
    stating(call, lists.every((list) => list.operandsBefore > index + 1) && !args.has("d"), () => {
      call.read(file, options);
      if (args.has("m")) call.remove(file, { tree: options.tree, follow: options.follow === "all" ? "all" : "none" });
    });
  }
  // These also act on the files that the archive already names.
  if (args.has("u", "f") || files.some((file) => mayContain(file, "*?["))) {
    if (args.has("u", "f")) mayReadAnything(call, "a member of the archive");
    if (args.has("m")) call.opaque("unknown-argument", "zip -m may delete files that the archive names");
  }
  if (args.has("m") && args.has("@")) call.opaque("unknown-argument", "zip -m -@ deletes files named by its input");
}

function unzip(call: Invocation, args: Arguments): void {
  const [archive, ...members] = args.operands;
  if (archive === undefined) return;
  call.read(archive);
  if (!knownSuffix(archive).endsWith(".zip")) call.possibly(() => call.read(concat(archive, ".zip")));
  if (/[*?[]/.test(knownPrefix(archive))) mayReadAnything(call, "an archive that matches a pattern");
  // To unzip, `--` negates the next flag.
  if (args.operandsBeforeDashes !== undefined) call.opaque("unknown-flag", "unzip -- is not a known flag");
  if (args.has("l", "t", "p", "c", "z", "Z") || (args.has("v") && args.hasOnly("v", "q"))) return;
  const folders = args.values("d");
  // After the archive, only -d and -x are flags.
  for (const [index, word] of members.entries()) {
    if (!mayStartWith(word, "-d")) continue;
    const folder = word === "-d" ? members[index + 1] : dropPrefix(word, "-d".length);
    if (folder === undefined || isMany(folder) || !knownPrefix(word).startsWith("-d")) {
      unclearArgument(call, word, "may name any folder to unpack into");
    } else folders.push(folder);
  }
  for (const folder of folders.length > 0 ? folders : ["."]) {
    if (folder === "") unclearArgument(call, folder, "is an empty folder name");
    unpacksInto(call, folder);
  }
}

export const ZIPS: Models = {
  // Zip has flags of two letters, such as -lf and -TT, so only letters that form no harmful pair are known.
  zip: program(
    {
      flags: `NUM r|recurse-paths q|quiet v|verbose j|junk-paths u|update f|freshen y|symlinks X D g|grow m|move d|delete
        @:list x|exclude=:filter i|include=:filter`,
      isPartial: true,
      settings: ["ZIP", "ZIPOPT"],
    },
    zip,
  ),
  unzip: program(
    {
      flags: "l t p c z Z 1 v q o n u f j a C L X d= P=",
      isPartial: true,
      stopsAtOperand: true,
      settings: ["UNZIP", "UNZIPOPT"],
    },
    unzip,
  ),
};
