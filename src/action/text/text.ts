import { LIMITS, LimitExceeded } from "../limits.ts";
import { matches, overlaps } from "./automaton.ts";
import { ANYTHING, containing, type Language, literal, oneOf, optional, plus, sequence } from "./language.ts";

/** A part of a string that is not known, only bounded. */
export interface Hole {
  readonly language: Language;
  /** How a message shows it: `$HOME`, `*`. */
  readonly label: string;
  /** Set where it ranges over the names of existing files, as a glob does, rather than hiding one value. */
  readonly isListing?: boolean;
  /** Set where the path that ends with this hole is never a symbolic link, as after `find -type f`. */
  readonly isNeverLink?: boolean;
  /** Set where the hole is any number of lines, each with one of these shapes. */
  readonly lines?: readonly Text[];
}

export type Piece = string | Hole;

export interface Symbolic {
  readonly pieces: readonly Piece[];
  /** As an argument, this stands for any number of arguments (even none), each of this shape. */
  readonly isMany?: boolean;
}

/** A string as far as it can be known before the command runs. A plain string is known exactly. */
export type Text = string | Symbolic;

export function isKnown(text: Text): text is string {
  return typeof text === "string";
}

export function piecesOf(text: Text): readonly Piece[] {
  return isKnown(text) ? [text] : text.pieces;
}

/** Joins texts. The result is many arguments if any part is. */
export function concat(...parts: (Text | Hole)[]): Text {
  return concatAll(parts);
}

export function concatAll(parts: readonly (Text | Hole)[]): Text {
  const pieces: Piece[] = [];
  let isRepeated = false;
  for (const part of parts) {
    const isWhole = typeof part === "object" && "pieces" in part;
    isRepeated ||= isWhole && part.isMany === true;
    for (const piece of isWhole ? part.pieces : [part]) append(pieces, piece);
  }
  if (isRepeated) return { pieces, isMany: true };
  return pieces.length <= 1 && typeof pieces[0] !== "object" ? (pieces[0] ?? "") : { pieces };
}

function append(pieces: Piece[], piece: Piece): void {
  const last = pieces.at(-1);
  if (typeof piece === "string" && typeof last === "string") {
    if (last.length + piece.length > LIMITS.textLength) throw new LimitExceeded("a value's length", LIMITS.textLength);
    pieces[pieces.length - 1] = last + piece;
  } else if (piece !== "") {
    if (pieces.push(piece) > LIMITS.steps) throw new LimitExceeded("the number of parts in a value", LIMITS.steps);
  }
}

/** Some string of the language. */
export function shaped(language: Language, label: string): Symbolic {
  return { pieces: [{ language, label }] };
}

/** Any string at all. */
export function unknown(label: string): Symbolic {
  return shaped(ANYTHING, label);
}

export const DIGITS: Language = plus(oneOf("0123456789"));
export const INTEGER: Language = sequence(optional("-"), DIGITS);

export function many(text: Text): Symbolic {
  return { pieces: piecesOf(text), isMany: true };
}

export function isMany(text: Text): boolean {
  return !isKnown(text) && text.isMany === true;
}

/** Whether all that is unknown in a text is which existing files it names. */
export function isListing(text: Text): boolean {
  return piecesOf(text).every((piece) => typeof piece === "string" || piece.isListing);
}

/** One of the arguments that `text` stands for. */
export function single(text: Text): Text {
  return isMany(text) ? concat(...piecesOf(text)) : text;
}

const languages = new WeakMap<Symbolic, Language>();

export function languageOf(text: Text): Language {
  if (isKnown(text)) return literal(text);
  let language = languages.get(text);
  if (!language) {
    language = sequence(...abridged(text.pieces).map((piece) => (typeof piece === "string" ? piece : piece.language)));
    languages.set(text, language);
  }
  return language;
}

/** Forgets the tail of a very long text, which keeps questions about it quick and errs towards "may". */
function abridged(pieces: readonly Piece[]): readonly Piece[] {
  let room: number = LIMITS.pathLength / 4;
  for (const [index, piece] of pieces.entries()) {
    const isTooLong = typeof piece === "string" && piece.length > room;
    if (isTooLong || index > LIMITS.holes) {
      return [...pieces.slice(0, index), isTooLong ? piece.slice(0, room) : "", { language: ANYTHING, label: "…" }];
    }
    if (typeof piece === "string") room -= piece.length;
  }
  return pieces;
}

/** Whether some value of the text is the string, or is in the language. */
export function mayBe(text: Text, candidate: string | Language): boolean {
  if (typeof candidate === "string") return isKnown(text) ? text === candidate : matches(languageOf(text), candidate);
  return isKnown(text) ? matches(candidate, text) : overlaps(languageOf(text), candidate);
}

export function mayStartWith(text: Text, prefix: string): boolean {
  const known = knownPrefix(text);
  if (isKnown(text) || known.length >= prefix.length) return known.startsWith(prefix);
  return mayBe(text, sequence(prefix, ANYTHING));
}

/** Whether some value of the text holds any one of the characters. */
export function mayContain(text: Text, characters: string): boolean {
  return piecesOf(text).some((piece) =>
    typeof piece === "string"
      ? [...characters].some((character) => piece.includes(character))
      : overlaps(piece.language, containing(oneOf(characters))),
  );
}

/** The characters before the first hole. */
export function knownPrefix(text: Text): string {
  const [first] = piecesOf(text);
  return typeof first === "string" ? first : "";
}

/** The characters after the last hole. */
export function knownSuffix(text: Text): string {
  const last = piecesOf(text).at(-1);
  return typeof last === "string" ? last : "";
}

/** The text without the first `count` characters of its known prefix. */
export function dropPrefix(text: Text, count: number): Text {
  if (count === 0) return text;
  const rest = concat(knownPrefix(text).slice(count), ...piecesOf(text).slice(1));
  return isMany(text) ? many(rest) : rest;
}

/** The text without the last `count` characters of its known suffix. */
export function dropSuffix(text: Text, count: number): Text {
  if (count === 0) return text;
  const rest = concat(...piecesOf(text).slice(0, -1), knownSuffix(text).slice(0, -count));
  return isMany(text) ? many(rest) : rest;
}

/** Splits at a separator wherever it stands in a known part. Holes may hide more. */
export function splitKnown(text: Text, separator: string): Text[] {
  if (isKnown(text)) return text.split(separator);
  const groups: Piece[][] = [[]];
  for (const piece of text.pieces) {
    const [first, ...others] = typeof piece === "string" ? piece.split(separator) : [piece];
    groups[groups.length - 1].push(first);
    for (const other of others) groups.push([other]);
  }
  return groups.map((group) => concat(...group));
}

export function join(texts: readonly Text[], separator: string): Text {
  return concatAll(texts.flatMap((text, index) => (index > 0 ? [separator, text] : [text])));
}

/** The text as a message shows it. */
export function show(text: Text): string {
  return piecesOf(text)
    .map((piece) => (typeof piece === "string" ? piece : piece.label))
    .join("");
}

/** Equal keys mean texts that behave alike. */
export function keyOf(text: Text): string {
  const pieceKeys = piecesOf(text).map((piece) =>
    typeof piece === "string"
      ? `${piece.length}:${piece}`
      : `<${piece.isListing ? "l" : ""}${piece.isNeverLink ? "n" : ""}${piece.lines?.map(keyOf) ?? ""}${piece.language.key}>`,
  );
  return (isMany(text) ? "+" : "") + pieceKeys.join("");
}
