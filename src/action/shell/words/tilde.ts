import { ANYTHING, oneOf, sequence } from "../../text/language.ts";
import { isKnown, shaped, type Text, unknown } from "../../text/text.ts";
import type { Context } from "../context.ts";
import type { State } from "../state.ts";
import { scalar } from "../variables.ts";
import type { Chunk } from "./fields.ts";

/** Where a tilde acts: at the start of a word, also after `:` in a value, or after `=` and `:` in `name=value`. */
export type Tildes = "none" | "start" | "value" | "argument";

interface Position {
  tildes: Tildes;
  isFirst: boolean;
  isLast: boolean;
}

/** A home folder is an absolute path, and a tilde that names nobody stays as it is. */
const HOME_FOLDER = sequence(oneOf("/~"), ANYTHING);

const TILDES: Record<Tildes, RegExp> = {
  none: /(?!)/g,
  start: /^~[^/]*/g,
  value: /(?<=^|:)~[^/:]*/g,
  argument: /(?<=[=:])~[^/:]*/g,
};

/** Expands the tildes in a stretch of unquoted text. */
export function expandTildes(text: string, position: Position, state: State, context: Context): Chunk[] {
  const chunks: Chunk[] = [];
  let done = 0;
  for (const { 0: prefix, index } of text.matchAll(TILDES[position.tildes])) {
    if (index === 0 && !position.isFirst) continue;
    // Whether it acts depends on what follows it, or on the shell.
    const isUnclear = (index + prefix.length === text.length && !position.isLast) || position.tildes === "argument";
    if (index > done) chunks.push({ kind: "bare", text: text.slice(done, index) });
    chunks.push({ kind: "quoted", text: isUnclear ? unknown(prefix) : folderOf(prefix, state, context) });
    done = index + prefix.length;
  }
  return done < text.length ? [...chunks, { kind: "bare", text: text.slice(done) }] : chunks;
}

function folderOf(prefix: string, state: State, context: Context): Text {
  if (prefix === "~+" && context.dialect === "bash") return scalar("PWD", state, context) || unknown(prefix);
  if (/^~[-+\d]/.test(prefix)) return unknown(prefix);
  const home = prefix === "~" ? scalar("HOME", state, context) : "";
  return isKnown(home) && home !== "" ? home : shaped(HOME_FOLDER, prefix);
}
