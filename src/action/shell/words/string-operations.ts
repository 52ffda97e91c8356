import { cursorAt, matches } from "../../text/automaton.ts";
import { tokenizeGlob } from "../../text/glob.ts";
import { ANY_CHAR, ANYTHING, complement, type Language, sequence, star } from "../../text/language.ts";
import { NAME, SUBPATH, WITHOUT_SLASH } from "../../text/path-text.ts";
import {
  concat,
  dropPrefix,
  dropSuffix,
  isKnown,
  join,
  knownPrefix,
  knownSuffix,
  mayBe,
  mayContain,
  shaped,
  splitKnown,
  type Text,
  unknown,
} from "../../text/text.ts";

/** Longer values are not worth the quadratic search for a match. */
const MAX_EXACT_LENGTH = 256;

/** What is left to say of text that was cut or recased: it gains no slash. */
export function rearranged(parts: readonly Text[], label: string): Text {
  return parts.some((part) => mayContain(part, "/")) ? unknown(label) : shaped(WITHOUT_SLASH, label);
}

/** Where characters, bytes and code units are the same thing. */
export function isPlain(text: Text): text is string {
  return isKnown(text) && text.length <= MAX_EXACT_LENGTH && /^[\t\n -~]*$/.test(text);
}

/** Exactly what a pattern matches; undefined where that depends on the locale or on `extglob`. */
function exactLanguage(pattern: Text): Language | undefined {
  if (!isPlain(pattern) || /[[(]/.test(pattern.replace(/\\./g, ""))) return undefined;
  const wildcards = { star: ANYTHING, one: ANY_CHAR };
  return sequence(
    ...tokenizeGlob(pattern).map((token) => (token.kind === "text" ? token.text : wildcards[token.kind])),
  );
}

/** The lengths of the starts of a text that match, shortest first. */
function matchingPrefixes(text: string, language: Language): number[] {
  const lengths: number[] = [];
  let cursor = cursorAt(language);
  for (let length = 0; length <= text.length && !cursor.isDead; length++) {
    if (cursor.rest.nullable) lengths.push(length);
    cursor = cursor.after(text[length] ?? "");
  }
  return lengths;
}

function matchingSuffixes(text: string, language: Language): number[] {
  const lengths = Array.from({ length: text.length + 1 }, (_, length) => length);
  return lengths.filter((length) => matches(language, text.slice(text.length - length)));
}

/** `${value#pattern}` and its three siblings. */
export function removeAffix(value: Text, operator: string, pattern: Text, label: string): Text {
  const language = exactLanguage(pattern);
  const isSuffix = operator.startsWith("%");
  const edge = isSuffix ? knownSuffix(value) : knownPrefix(value);
  if (language && isPlain(edge)) {
    const lengths = isSuffix ? matchingSuffixes(edge, language) : matchingPrefixes(edge, language);
    const wantsLongest = operator.length === 2 && mayContain(pattern, "*");
    const length = wantsLongest ? lengths.at(-1) : lengths.at(0);
    // The shortest match within the known edge is the shortest of all; the longest may reach further.
    if (isKnown(value) || (length !== undefined && !wantsLongest))
      return (isSuffix ? dropSuffix : dropPrefix)(value, length ?? 0);
  }
  return removeAffixByShape(value, operator, pattern, label);
}

function removeAffixByShape(value: Text, operator: string, pattern: Text, label: string): Text {
  const folders = splitKnown(value, "/");
  const last = folders.pop() ?? "";
  const isName = !mayContain(last, "/");
  const isSubpath = !mayBe(last, complement(SUBPATH));
  if (operator === "##" && pattern === "*/") return isName ? last : shaped(isSubpath ? NAME : WITHOUT_SLASH, label);
  if (operator === "%" && pattern === "/*" && isName) return folders.length > 0 ? join(folders, "/") : last;
  if (operator.startsWith("%") && !mayContain(pattern, "/*?[(") && (isName || isSubpath)) {
    const shortened = isName ? WITHOUT_SLASH : sequence(star(sequence(NAME, "/")), WITHOUT_SLASH);
    return concat(join([...folders, ""], "/"), shaped(shortened, label));
  }
  return rearranged([value], label);
}

/** `${value/pattern/replacement}` and its siblings. */
export function replaceMatches(value: Text, operator: string, pattern: Text, replacement: Text, label: string): Text {
  const language = exactLanguage(pattern);
  // An `&` stands for the match in newer releases only, and a pattern that matches nothing has rules of its own.
  if (
    !language ||
    language.nullable ||
    !isPlain(value) ||
    !isPlain(replacement) ||
    /[&\\]/.test(replacement) ||
    /^[#%]/.test(String(pattern))
  ) {
    return rearranged([value, replacement], label);
  }
  if (operator === "/%") {
    const length = matchingSuffixes(value, language).at(-1);
    return length === undefined ? value : value.slice(0, -length) + replacement;
  }
  let result = "";
  for (let start = 0; start < value.length; ) {
    const length = matchingPrefixes(value.slice(start), language).at(-1);
    if (length === undefined && operator === "/#") return value;
    result += length === undefined ? value[start] : replacement;
    start += length ?? 1;
    if (length !== undefined && operator !== "//") return result + value.slice(start);
  }
  return result;
}

/** `${value^^}` and its siblings, with no pattern. */
export function changeCase(value: Text, operator: string, label: string): Text {
  if (!isPlain(value)) return rearranged([value], label);
  const end = operator.length === 2 ? value.length : 1;
  const changed = value.slice(0, end);
  return (operator.startsWith("^") ? changed.toUpperCase() : changed.toLowerCase()) + value.slice(end);
}
