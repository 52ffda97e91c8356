import { Unreadable } from "./script-effects.ts";

export interface Token {
  readonly kind: "name" | "number" | "string" | "regex" | "symbol";
  readonly text: string;
  /** How many parentheses and brackets are open before it. */
  readonly depth: number;
}

const SKIPPED = /(?:[ \t\r]|\\\r?\n|#[^\n]*)*/y;
const PATTERNS = [
  ["name", /[A-Za-z_]\w*/y],
  ["number", /\.?\d[\w.]*/y],
  ["string", /"(?:[^"\\\n]|\\[^\n])*"/y],
  ["symbol", /\|\||&&|\|&|>>|[<>=!]=|\+\+|--|[-+*/%^=!<>|?:~$,;(){}[\]\n@]/y],
] as const;
/** Awks disagree on a slash within brackets, so this matches only where every bracket is closed before it. */
const REGEX =
  /\/(?:\\[^\n]|\[(?:\^\]|\^(?!\])|\]|(?![\]^]))(?:\[:\w+:\]|\\[^\n\]]|\[(?![:.=])|[^\]\\/\n[])*\]|[^\\/[\n])*\//y;
/** After an operand that cannot be assigned to, gawk starts a regex here. */
const ASSIGNMENT_OR_REGEX = /\/=[^\n/\\]*[/\\]/y;
const PLAIN_NUMBER = /^[\d.]+(?:[eE]\d*)?$/;
const BEFORE_REGEX = ["print", "printf", "return", "else", "do", "exit", "in"];
/** After these, one awk reads a slash as division and another as the start of a regex. */
const BEFORE_EITHER = ["length", "getline", "case", "++", "--", "$"];
const CONDITIONS = ["if", "while", "for", "switch"];

function matchAt(pattern: RegExp, source: string, index: number): string | undefined {
  pattern.lastIndex = index;
  return pattern.exec(source)?.[0];
}

export function endsOperand({ kind, text }: Token): boolean {
  return kind === "symbol" ? [")", "]", "++", "--"].includes(text) : !BEFORE_REGEX.includes(text);
}

function ambiguousSlash(): Unreadable {
  return new Unreadable("has a slash that may be a division or a regular expression");
}

function slashStartsRegex(previous: Token | undefined, closedCondition: boolean): boolean {
  if (!previous) return true;
  if (
    BEFORE_EITHER.includes(previous.text) ||
    previous.kind === "regex" ||
    (previous.text === ")" && closedCondition)
  ) {
    throw ambiguousSlash();
  }
  return !endsOperand(previous);
}

function tokenAt(source: string, index: number, isRegex: boolean): Omit<Token, "depth"> {
  for (const [kind, pattern] of isRegex ? [["regex", REGEX] as const] : PATTERNS) {
    const text = matchAt(pattern, source, index);
    // Awks cut a word such as 1e1system in different places.
    if (text !== undefined && (kind !== "number" || PLAIN_NUMBER.test(text))) return { kind, text };
  }
  throw new Unreadable(`is not understood near character ${index + 1}`);
}

/** Cuts a program into tokens, and gives up wherever gawk and mawk might cut it differently. */
export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  const opensCondition: boolean[] = [];
  let closedCondition = false;
  let index = matchAt(SKIPPED, source, 0)?.length ?? 0;
  while (index < source.length) {
    const previous = tokens.at(-1);
    if (matchAt(ASSIGNMENT_OR_REGEX, source, index) && previous && endsOperand(previous)) throw ambiguousSlash();
    const { kind, text } = tokenAt(source, index, source[index] === "/" && slashStartsRegex(previous, closedCondition));
    tokens.push({ kind, text, depth: opensCondition.length });
    if (text === "(" || text === "[") opensCondition.push(CONDITIONS.includes(previous?.text ?? ""));
    if (text === ")" || text === "]") closedCondition = opensCondition.pop() ?? true;
    index += text.length;
    index += matchAt(SKIPPED, source, index)?.length ?? 0;
  }
  return tokens;
}
