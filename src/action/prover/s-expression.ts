import { InputError } from "../../core/errors.ts";

/** A symbol or numeral, a string literal, or a list. */
export type SExpression = string | { string: string } | SExpression[];

const TOKEN = /\s+|;[^\n]*|([()])|"((?:[^"]|"")*)"|([\w~!@$%^&*+=<>.?/:#-]+)/y;
const MAX_DEPTH = 100;

/** Reads SMT-LIB text as data. */
export function parseSExpressions(text: string): SExpression[] {
  const open: SExpression[][] = [[]];
  for (let position = 0; position < text.length; position = TOKEN.lastIndex) {
    TOKEN.lastIndex = position;
    const match = TOKEN.exec(text);
    if (!match)
      throw new InputError(
        text[position] === '"' ? "a string is not closed" : `unexpected character ${text[position]}`,
      );
    const [, bracket, string, symbol] = match;
    const current = open[open.length - 1];
    if (bracket === "(") {
      const list: SExpression[] = [];
      current.push(list);
      if (open.push(list) > MAX_DEPTH) throw new InputError(`nested more than ${MAX_DEPTH} deep`);
    } else if (bracket === ")") {
      if (open.length === 1) throw new InputError("a closing parenthesis has no opening one");
      open.pop();
    } else if (string !== undefined) {
      current.push({ string: decodeString(string) });
    } else if (symbol !== undefined) {
      current.push(symbol);
    }
  }
  if (open.length > 1) throw new InputError("a parenthesis is not closed");
  return open[0];
}

function decodeString(body: string): string {
  return body
    .replaceAll('""', '"')
    .replace(/\\u(?:\{([0-2]?[0-9a-fA-F]{1,4})\}|([0-9a-fA-F]{4}))/g, (_, braced, plain) =>
      String.fromCodePoint(Number.parseInt(braced ?? plain, 16)),
    );
}

/** A string literal that holds exactly this text, one character a UTF-16 code unit. Z3 would decode a raw backslash. */
export function smtString(text: string): string {
  const escaped = text.replace(/[^ -[\]-~]/g, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`);
  return `"${escaped.replaceAll('"', '""')}"`;
}

export function printSExpression(expression: SExpression): string {
  if (typeof expression === "string") return expression;
  return Array.isArray(expression) ? `(${expression.map(printSExpression).join(" ")})` : smtString(expression.string);
}
