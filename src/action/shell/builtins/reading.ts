import type { Stream } from "../../text/stream.ts";
import { isKnown, mayContain, type Text } from "../../text/text.ts";
import { needsBash } from "../context.ts";
import { failure, success } from "../outcome.ts";
import { assign, DEFAULT_IFS, isVariableName, lookUp } from "../variables.ts";
import { type Builtin, type Call, parseFlags, refuse } from "./builtin.ts";
import { forget } from "./declarations.ts";

const MAX_KNOWN_LINES = 16;

const read: Builtin = (call) => {
  const { state, context } = call;
  const { flags, operands, unknown } = parseFlags(call.args, "a:d:n:N:p:t:u:rs");
  if (unknown !== undefined) return refuse(call, unknown);
  if ([...flags.keys()].some((flag) => flag !== "r" && flag !== "p")) needsBash(context, "this form of read");
  const names = operands.length > 0 ? operands : ["REPLY"];
  const [name] = names;
  const records = names.length === 1 && isVariableName(name) ? wholeRecords(call, flags) : undefined;
  if (!records || !isVariableName(name)) {
    context.stdin.spoil();
    const array = flags.get("a");
    return array === undefined ? forget(call, names) : forget(call, [array], true);
  }
  context.stdin.stream = records;
  return [
    ...records.shapes.flatMap((shape) => success(assign(state, name, shape, context))),
    ...failure(assign(state, name, "", context)),
  ];
};

type Records = Extract<Stream, { kind: "records" }>;

/** The input as records, if this `read` takes exactly one of them and leaves it unchanged. */
function wholeRecords({ state, context }: Call, flags: ReadonlyMap<string, Text>): Records | undefined {
  const delimiter = flags.get("d") ?? "\n";
  const records = asRecords(context.stdin.stream);
  if (!records || records.terminator !== (delimiter === "" ? "\0" : delimiter)) return undefined;
  if ([...flags.keys()].some((flag) => !"rd".includes(flag))) return undefined;
  const separators = lookUp("IFS", state, context).elements[0] ?? DEFAULT_IFS;
  if (!isKnown(separators)) return undefined;
  const altering = separators + (flags.has("r") ? "" : "\\") + (records.terminator === "\n" ? "\n" : "");
  return records.shapes.some((shape) => mayContain(shape, altering)) ? undefined : records;
}

function asRecords(stream: Stream): Records | undefined {
  if (stream.kind === "records") return stream;
  if (stream.kind !== "text" || !isKnown(stream.text) || !stream.text.endsWith("\n") || stream.text.includes("\0"))
    return undefined;
  const lines = [...new Set(stream.text.slice(0, -1).split("\n"))];
  return lines.length <= MAX_KNOWN_LINES ? { kind: "records", shapes: lines, terminator: "\n" } : undefined;
}

const mapfile: Builtin = (call) => {
  const { operands, unknown } = parseFlags(call.args, "d:n:s:u:t");
  if (unknown !== undefined) return refuse(call, unknown);
  needsBash(call.context, call.name);
  call.context.stdin.spoil();
  return forget(call, [operands[0] ?? "MAPFILE"], true);
};

export const READING_BUILTINS: Record<string, Builtin> = { read, mapfile, readarray: mapfile };
