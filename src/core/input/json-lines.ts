import { createReadStream } from "node:fs";
import { fileError, InputError } from "../errors.ts";
import { isRecord, parseJson } from "./json.ts";
import { describeSize, displayName, MEBIBYTE, sniffEncoding } from "./text.ts";

export type JsonLine = { line: number; record: Record<string, unknown> } | { line: number; error: string };

const MAX_LINE_LENGTH = 16 * MEBIBYTE;

/** Streams the objects of a JSON Lines file (`-` for stdin). A bad line is reported and the rest go on. */
export async function* readJsonLines(file: string): AsyncGenerator<JsonLine> {
  let line = 0;
  for await (const text of readLines(file)) {
    line += 1;
    if (text === undefined) yield { line, error: `the line is longer than ${describeSize(MAX_LINE_LENGTH)}` };
    else if (text.trim() !== "") yield parseLine(text, line);
  }
}

function parseLine(text: string, line: number): JsonLine {
  try {
    // Trimming also drops the byte-order marks that joining files leaves in the middle.
    const record = parseJson(text.trim(), { line });
    return isRecord(record) ? { line, record } : { line, error: "expected a JSON object" };
  } catch (error) {
    if (error instanceof InputError) return { line, error: error.problem };
    throw error;
  }
}

/** Yields `undefined` for a line past the limit, without holding it in memory. */
async function* readLines(file: string): AsyncGenerator<string | undefined> {
  let pending: string | undefined = "";
  let afterCarriageReturn = false;
  for await (const chunk of readChunks(file)) {
    const parts = (afterCarriageReturn ? chunk.replace(/^\n/, "") : chunk).split(/\r\n?|\n/);
    if (chunk !== "") afterCarriageReturn = chunk.endsWith("\r");
    for (const [index, part] of parts.entries()) {
      if (index > 0) {
        yield pending;
        pending = "";
      }
      pending = pending === undefined || pending.length + part.length > MAX_LINE_LENGTH ? undefined : pending + part;
    }
  }
  yield pending;
}

async function* readChunks(file: string): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  try {
    for await (const bytes of file === "-" ? process.stdin : createReadStream(file)) {
      decoder ??= new TextDecoder(sniffEncoding(bytes));
      yield decoder.decode(bytes, { stream: true });
    }
  } catch (error) {
    throw fileError(error, displayName(file));
  }
  if (decoder) yield decoder.decode();
}
