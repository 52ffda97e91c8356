import {
  ANY_CHAR,
  ANYTHING,
  charRanges,
  LAST_CODE_UNIT,
  type Language,
  oneOf,
  plus,
  sequence,
  union,
} from "./language.ts";
import { NAME_CHAR, WITHOUT_SLASH } from "./path-text.ts";

export type GlobToken =
  | { kind: "text"; text: string }
  | { kind: "star" }
  /** `?` or a bracket; `members` is set where they are plain ASCII letters, digits and punctuation. */
  | { kind: "one"; source: string; members?: string };

const BRACKET = /\[[!^]?\]?(?:\[:\w+:\]|\[=.=\]|\[\..\.\]|\\.|[^\]\\])*\]/sy;
const MAX_BRACKET_LENGTH = 256;
const DIGITS = "0123456789";
const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
/** In some locales one character spans several code units, or one code unit several characters. */
const NOT_ASCII = plus(charRanges([[0x80, LAST_CODE_UNIT]]));

/** Splits a shell pattern, in which a backslash quotes the next character. */
export function tokenizeGlob(pattern: string): GlobToken[] {
  const tokens: GlobToken[] = [];
  for (let index = 0; index < pattern.length; index++) {
    const character = pattern[index];
    const last = tokens.at(-1);
    const bracket = character === "[" ? bracketAt(pattern, index) : undefined;
    if (bracket) {
      tokens.push({ kind: "one", source: bracket, members: membersOf(bracket.slice(1, -1)) });
      index += bracket.length - 1;
    } else if (character === "?") {
      tokens.push({ kind: "one", source: "?" });
    } else if (character === "*") {
      if (last?.kind !== "star") tokens.push({ kind: "star" });
    } else {
      const text = character === "\\" && index + 1 < pattern.length ? pattern[++index] : character;
      if (last?.kind === "text") last.text += text;
      else tokens.push({ kind: "text", text });
    }
  }
  return tokens;
}

function bracketAt(pattern: string, index: number): string | undefined {
  BRACKET.lastIndex = 0;
  const bracket = BRACKET.exec(pattern.slice(index, index + MAX_BRACKET_LENGTH))?.[0];
  if (bracket) return /^\[[!^]?\]$/.test(bracket) ? undefined : bracket;
  const end = pattern.indexOf("]", index + MAX_BRACKET_LENGTH);
  return end < 0 ? undefined : pattern.slice(index, pattern.lastIndexOf("]") + 1);
}

/** Letter ranges depend on the locale, so each stands for every letter. */
function membersOf(body: string): string | undefined {
  if (!/^(?:\d-\d|[a-z]-[a-z]|[A-Z]-[A-Z]|[\w.,+])+$/.test(body)) return undefined;
  return body.replace(/\d-\d/g, DIGITS).replace(/[a-z]-[a-z]/gi, LETTERS);
}

/** At least everything that a wildcard matches, in any locale. */
export function wildcardLanguage(token: Exclude<GlobToken, { kind: "text" }>, crossesSlashes = false): Language {
  const anyText = crossesSlashes ? ANYTHING : WITHOUT_SLASH;
  if (token.kind === "star" || token.source.length > MAX_BRACKET_LENGTH) return anyText;
  if (token.members !== undefined) return union(oneOf(token.members), NOT_ASCII);
  // A bracket of a form that is not understood may end elsewhere than it seems to.
  if (/[[\\]/.test(token.source.slice(1))) return anyText;
  return union(crossesSlashes ? ANY_CHAR : NAME_CHAR, NOT_ASCII);
}

/** At least every string that a shell pattern matches: sound for "may match", never for "does not match". */
export function globLanguage(pattern: string, crossesSlashes = false): Language {
  const tokens = tokenizeGlob(pattern);
  return sequence(
    ...tokens.map((token) => (token.kind === "text" ? token.text : wildcardLanguage(token, crossesSlashes))),
  );
}
