import { concat, keyOf, type Text } from "./text.ts";

/** What flows through a pipe, as far as it is known. */
export type Stream =
  | { kind: "text"; text: Text }
  /** Any number of records (even none), each with one of these shapes and followed by the terminator. */
  | { kind: "records"; shapes: readonly Text[]; terminator: "\n" | "\0" }
  | { kind: "unknown" };

export const UNKNOWN_STREAM: Stream = { kind: "unknown" };
export const EMPTY_STREAM: Stream = { kind: "text", text: "" };

export function lineOf(text: Text): Stream {
  return { kind: "text", text: concat(text, "\n") };
}

export function appendStream(first: Stream, second: Stream): Stream {
  if (second.kind === "text" && second.text === "") return first;
  if (first.kind !== "text") return UNKNOWN_STREAM;
  if (first.text === "") return second;
  return second.kind === "text" ? { kind: "text", text: concat(first.text, second.text) } : UNKNOWN_STREAM;
}

export function streamKey(stream: Stream): string {
  if (stream.kind === "unknown") return "?";
  return stream.kind === "text" ? keyOf(stream.text) : `${stream.terminator}(${stream.shapes.map(keyOf)})`;
}
