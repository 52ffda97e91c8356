import { containing, noneOf } from "../../text/language.ts";
import { WITHOUT_SLASH } from "../../text/path-text.ts";
import {
  concat,
  concatAll,
  DIGITS,
  type Hole,
  isKnown,
  isMany,
  many,
  mayBe,
  mayContain,
  type Piece,
  piecesOf,
  shaped,
  show,
  type Text,
  unknown,
} from "../../text/text.ts";
import { DEFAULT_IFS } from "../variables.ts";
import { escapeGlob, expandGlob } from "./globs.ts";

/** A stretch of a word after expansion. */
export type Chunk =
  /** `bare` text is globbed; `expanded` text is split and then globbed; `quoted` text is left alone. */
  | { kind: "bare" | "expanded" | "quoted"; text: Text }
  /** Stands between the elements of `$@` or an array. */
  | { kind: "separator" };

export interface FieldRules {
  separators: Text;
  expandsGlobs: boolean;
  mayStartWithDash(): boolean;
}

interface Field {
  parts: { piece: Piece; isPattern: boolean }[];
  /** Holds quoted or known text, so it is an argument even if empty. */
  isSolid: boolean;
}

const WILDCARDS = "*?[";

/** Word splitting, then pathname expansion. */
export function toFields(chunks: readonly Chunk[], rules: FieldRules): Text[] {
  const words: Chunk[][] = [[]];
  for (const chunk of chunks) {
    if (chunk.kind === "separator") words.push([]);
    else words[words.length - 1].push(chunk);
  }
  return words.flatMap((word) => splitWord(word as TextChunk[], rules));
}

type TextChunk = Exclude<Chunk, { kind: "separator" }>;

function splitWord(chunks: readonly TextChunk[], rules: FieldRules): Text[] {
  if (chunks.length === 1) {
    const [{ kind, text }] = chunks;
    if (kind === "quoted") return [text];
    const lines = kind === "expanded" ? linesOf(text, rules) : undefined;
    if (lines) return lines.flatMap((line) => splitWord([{ kind, text: line }], rules)).map(many);
  }
  const fields = split(chunks, rules);
  if (!fields) return [fragmentsOf(concatAll(chunks.map(({ text }) => text)), rules)];
  return fields.map((field) => finish(field, rules));
}

/** The shapes of the separate values in a text that holds any number of them. */
function linesOf(text: Text, { separators }: FieldRules): readonly Text[] | undefined {
  if (isMany(text)) return [concat(...piecesOf(text))];
  const [only, ...others] = piecesOf(text);
  const splitsLines = isKnown(separators) && separators.includes("\n");
  return typeof only === "object" && others.length === 0 && splitsLines ? only.lines : undefined;
}

/** Undefined where unknown text may split or hold a wildcard, so that the fields cannot be told apart. */
function split(chunks: readonly TextChunk[], rules: FieldRules): Field[] | undefined {
  const fields: Field[] = [{ parts: [], isSolid: false }];
  const add = (piece: Piece, isPattern: boolean, isSolid: boolean): void => {
    const field = fields[fields.length - 1];
    field.parts.push({ piece, isPattern });
    field.isSolid ||= isSolid;
  };
  for (const { kind, text } of chunks) {
    if (isMany(text)) return undefined;
    for (const piece of piecesOf(text)) {
      if (kind !== "expanded") {
        add(piece, kind === "bare", true);
        continue;
      }
      const parts = splitPiece(piece, rules);
      if (!parts) return undefined;
      for (const [index, part] of parts.entries()) {
        if (index > 0) fields.push({ parts: [], isSolid: false });
        if (part !== "") add(part, true, typeof part === "string" || !part.language.nullable);
      }
    }
  }
  const found = fields.filter(({ parts }) => parts.length > 0);
  return found.some((field) => isUnclearPattern(field, rules)) ? undefined : found;
}

function splitPiece(piece: Piece, { separators, expandsGlobs }: FieldRules): Piece[] | undefined {
  if (!isKnown(separators)) return piece === "" ? [""] : undefined;
  if (typeof piece !== "string")
    return mayContain(concat(piece), separators + (expandsGlobs ? WILDCARDS : "")) ? undefined : [piece];
  const parts = [""];
  let previous = "";
  for (const character of piece) {
    if (!separators.includes(character)) parts[parts.length - 1] += character;
    // Next to another separator, one that is not white space makes an empty argument.
    else if (parts.at(-1) === "" && !isBlank(character + previous)) return undefined;
    else parts.push("");
    previous = character;
  }
  return parts;
}

function isBlank(text: string): boolean {
  return /^[ \t\n]*$/.test(text);
}

/** A bracket with an unknown part in it, or a backslash from an expansion, makes a pattern that cannot be read. */
function isUnclearPattern({ parts }: Field, { expandsGlobs }: FieldRules): boolean {
  const holds = (characters: string): boolean =>
    parts.some(({ piece, isPattern }) => isPattern && mayContain(concat(piece), characters));
  if (!expandsGlobs || !holds(WILDCARDS)) return false;
  return holds("\\") || (holds("[") && parts.some(({ piece }) => typeof piece !== "string"));
}

function finish({ parts, isSolid }: Field, rules: FieldRules): Text {
  const plain = concatAll(parts.map(({ piece }) => piece));
  const hasWildcard = parts.some(
    ({ piece, isPattern }) => isPattern && typeof piece === "string" && /[*?[]/.test(piece),
  );
  if (hasWildcard && rules.expandsGlobs) {
    const escaped = parts.map(({ piece, isPattern }): string | Hole =>
      isPattern || typeof piece !== "string" ? piece : escapeGlob(piece),
    );
    return expandGlob(piecesOf(concatAll(escaped)), rules.mayStartWithDash) ?? plain;
  }
  return isSolid ? plain : many(plain);
}

const NOT_NUMBERS = containing(noneOf(`0123456789${DEFAULT_IFS}`));

/** Splitting and globbing can rearrange anything, but bring no slash into a word without one. */
function fragmentsOf(word: Text, { separators }: FieldRules): Text {
  const label = show(word);
  if (separators === DEFAULT_IFS && !mayBe(word, NOT_NUMBERS)) return many(shaped(DIGITS, label));
  return many(mayContain(word, "/") ? unknown(label) : shaped(WITHOUT_SLASH, label));
}
