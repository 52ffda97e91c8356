import { below } from "../../text/path-text.ts";
import { concat, dropSuffix, isKnown, knownSuffix, mayContain, show, type Text } from "../../text/text.ts";
import type { Arguments } from "../engine/arguments.ts";
import { readInputs } from "../engine/inputs.ts";
import { siblingsOf } from "../engine/paths.ts";
import { type Models, mayReadAnything, program, stating, unclearArgument } from "../engine/program.ts";
import type { Invocation, ProgramModel } from "../invocation.ts";

interface Compressor {
  readonly flags: string;
  readonly suffix: string;
  readonly settings: readonly string[];
  /** It keeps its input unless told otherwise, and writes through a link. */
  readonly isZstd?: boolean;
}

type Mode = "compress" | "decompress" | "print";

const COMMON = "NUM c|stdout|to-stdout d|decompress|uncompress f|force k|keep q|quiet t|test v|verbose";

const GZIP: Compressor = {
  flags: "fast best l|list n|no-name N|name r|recursive rsyncable S|suffix= synchronous",
  suffix: ".gz",
  settings: ["GZIP"],
};
const BZIP2: Compressor = { flags: "fast best z|compress s|small", suffix: ".bz2", settings: ["BZIP", "BZIP2"] };
const XZ: Compressor = {
  flags: "fast best z|compress l|list S|suffix= C|check= e|extreme T|threads= M|memlimit= Q|no-warn robot",
  suffix: ".xz",
  settings: ["XZ_OPT", "XZ_DEFAULTS"],
};
const ZSTD: Compressor = {
  flags: "z|compress l|list o=:write rm r ultra fast=? long=? T threads=? no-progress check no-check",
  suffix: ".zst",
  settings: [],
  isZstd: true,
};

function decompressedNames(call: Invocation, args: Arguments, file: Text, suffix: Text): Text[] {
  if (isKnown(suffix) && knownSuffix(file).endsWith(suffix) && !args.has("N")) {
    const name = dropSuffix(file, suffix.length);
    if (/[^/]$/.test(knownSuffix(name)) || !isKnown(name)) return [name];
  }
  // Gzip looks for the name with a suffix added, too.
  call.possibly(() => {
    for (const sibling of siblingsOf(file)) call.remove(sibling);
  });
  return siblingsOf(file);
}

function replaceFile(call: Invocation, args: Arguments, tool: Compressor, mode: Mode, file: Text): void {
  const suffix = args.value("S") ?? tool.suffix;
  if (mayContain(suffix, "/")) unclearArgument(call, suffix, "may move the output to another folder");
  const expands = mode === "decompress" || args.has("d");
  const outputs = [
    ...(expands ? decompressedNames(call, args, file, suffix) : []),
    ...(!expands || args.has("z") ? [concat(file, suffix)] : []),
  ];
  stating(call, !args.has("r"), () => {
    for (const output of outputs) {
      call.create(output);
      if (tool.isZstd) call.write(output);
    }
  });
  if (!args.has("r")) return;
  call.write(below(file));
  if (args.has("f")) call.possibly(() => call.write(file, { tree: true, follow: "all" }));
}

function compressor(tool: Compressor, mode: Mode): ProgramModel {
  const toleratesDoubt = mode === "print" && !tool.isZstd;
  const syntax = { flags: `${COMMON} ${tool.flags}`, isPartial: true, settings: tool.settings, toleratesDoubt };
  return program(syntax, (call, args) => {
    if (args.doubt !== undefined) mayReadAnything(call, "a file that an unknown flag leads to");
    // Zstd reads on after the letter o, and takes its value from the next argument.
    if (args.has("o") && call.args.some((word) => /^-[^-]*o./s.test(show(word)))) {
      call.opaque("unknown-flag", `${call.name} -o must stand apart from its value`);
    }
    const tree = args.has("r");
    readInputs(call, args, args.operands, { tree, follow: tree && args.has("f") ? "all" : "last" });
    const onlyTests = args.has("t", "l") && !args.has("d", "z");
    const printsOnly = mode === "print" || onlyTests || args.has("c", "o");
    for (const file of args.operands.filter((operand) => operand !== "-")) {
      if (!printsOnly) replaceFile(call, args, tool, mode, file);
      if (tool.isZstd ? args.has("rm") : !printsOnly && !args.has("k")) call.remove(file, { tree });
      // Without its suffix, a name also stands for the compressed file.
      if (tool === GZIP && (mode !== "compress" || args.has("d")))
        call.possibly(() => call.read(concat(file, tool.suffix)));
    }
  });
}

function family(tool: Compressor, compress: string, decompress: string, print: string): Models {
  return {
    [compress]: compressor(tool, "compress"),
    [decompress]: compressor(tool, "decompress"),
    [print]: compressor(tool, "print"),
  };
}

export const COMPRESSORS: Models = {
  ...family(GZIP, "gzip", "gunzip", "zcat"),
  ...family(BZIP2, "bzip2", "bunzip2", "bzcat"),
  ...family(XZ, "xz", "unxz", "xzcat"),
  ...family(ZSTD, "zstd", "unzstd", "zstdcat"),
};
