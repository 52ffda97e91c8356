import type { Stream } from "../../text/stream.ts";
import { isMany, knownSuffix, mayBe, mayContain, mayStartWith, show, splitKnown, type Text } from "../../text/text.ts";
import type { Invocation, PathOptions, ProgramModel } from "../invocation.ts";
import type { Arguments } from "./arguments.ts";
import { type Behaviour, program, type Syntax } from "./program.ts";

export type Terminator = "\n" | "\0";

/** Reads input files, where `-` or none at all means standard input. */
export function readInputs(call: Invocation, args: Arguments, files: readonly Text[], options?: PathOptions): void {
  for (const file of files) if (file !== "-") call.read(file, options);
  call.possibly(() => {
    for (const file of args.unclear) call.read(file, options);
  });
  const flagFiles = args.flags.flatMap(({ role, given }) => (role === "read" || role === "list" ? (given ?? "-") : []));
  const hasFile = files.some((file) => !isMany(file));
  if (args.isClear && hasFile && ![...files, ...flagFiles].some(mayBeStdin)) call.leavesStdin();
}

function mayBeStdin(file: Text): boolean {
  return mayBe(file, "-") || mayStartWith(file, "/dev/") || mayStartWith(file, "/proc/");
}

/** A program whose operands are all files that it reads. */
export function reader(syntax: Syntax | string, more?: Behaviour): ProgramModel {
  const full = typeof syntax === "string" ? { flags: syntax } : syntax;
  return program({ ...full, toleratesDoubt: true }, (call, args) => {
    readInputs(call, args, args.operands);
    more?.(call, args);
  });
}

/** The shapes of a stream's records when it is cut at a terminator, if they are known. */
export function recordsOf(stream: Stream, terminator: Terminator): readonly Text[] | undefined {
  if (stream.kind === "unknown" || (stream.kind === "records" && stream.terminator !== terminator)) return undefined;
  // A NUL would cut a line short once it is an argument.
  if (stream.kind === "text" && terminator === "\n" && show(stream.text).includes("\0")) return undefined;
  const shapes = stream.kind === "records" ? stream.shapes : splitKnown(stream.text, terminator);
  const complete = stream.kind === "text" && shapes.at(-1) === "" ? shapes.slice(0, -1) : shapes;
  // A record ended by NUL comes from a path or an argument, and neither can hold one.
  const isIntact = stream.kind === "records" && terminator === "\0";
  return isIntact || !complete.some((shape) => mayContain(shape, terminator)) ? complete : undefined;
}

/** For a filter that prints some of its input's records unchanged, when it has no other flags than these. */
export function keepsRecords(...flags: string[]): Behaviour {
  return (call, args) => {
    if (args.operands.length === 0 && args.hasOnly("z", ...flags)) printSomeRecords(call, args.has("z") ? "\0" : "\n");
  };
}

export function printSomeRecords(call: Invocation, terminator: Terminator): void {
  // A last record with no terminator may be printed joined to another.
  if (call.stdin.kind === "text" && !knownSuffix(call.stdin.text).endsWith(terminator)) return;
  const shapes = recordsOf(call.stdin, terminator);
  if (shapes) call.prints({ kind: "records", shapes, terminator });
}

/** Whether there is exactly one operand, and it is exactly one argument. */
export function isOne(operands: readonly Text[]): boolean {
  return operands.length === 1 && !isMany(operands[0]);
}

/** Splits off an operand that is no file, such as a pattern. If it is many arguments, the later ones are files. */
export function afterFirst(operands: readonly Text[]): readonly Text[] {
  return operands.length > 0 && isMany(operands[0]) ? operands : operands.slice(1);
}
