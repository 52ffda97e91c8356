import { LIMITS, LimitExceeded } from "../limits.ts";
import {
  complement,
  EMPTY,
  intersection,
  LAST_CODE_UNIT,
  type Language,
  literal,
  NOTHING,
  sequence,
  union,
} from "./language.ts";

/** What may follow `code` in the strings of a language (Brzozowski's derivative). */
function derive(language: Language, code: number): Language {
  switch (language.kind) {
    case "literal":
      return language.text.charCodeAt(0) === code ? literal(language.text.slice(1)) : NOTHING;
    case "chars":
      return language.ranges.some(([low, high]) => low <= code && code <= high) ? EMPTY : NOTHING;
    case "star":
      return sequence(derive(language.body, code), language);
    case "complement":
      return complement(derive(language.body, code));
    case "union":
      return union(...language.parts.map((part) => derive(part, code)));
    case "intersection":
      return intersection(...language.parts.map((part) => derive(part, code)));
    case "sequence": {
      const [first, ...rest] = language.parts;
      const withinFirst = sequence(derive(first, code), ...rest);
      return first.nullable ? union(withinFirst, derive(sequence(...rest), code)) : withinFirst;
    }
  }
}

/** A state of a language's automaton, built only as far as it is used. */
export class Cursor {
  private readonly next = new Map<number, Cursor>();

  constructor(
    /** What may still follow. */
    readonly rest: Language,
    private readonly states: Map<string, Cursor>,
  ) {}

  get isDead(): boolean {
    return this.rest.key === NOTHING.key;
  }

  after(text: string): Cursor {
    let cursor: Cursor = this;
    for (let index = 0; index < text.length && !cursor.isDead; index++) cursor = cursor.step(text.charCodeAt(index));
    return cursor;
  }

  private step(code: number): Cursor {
    let cursor = this.next.get(code);
    if (!cursor) {
      const rest = derive(this.rest, code);
      cursor = this.states.get(rest.key) ?? new Cursor(rest, this.states);
      this.states.set(rest.key, cursor);
      this.next.set(code, cursor);
    }
    return cursor;
  }
}

const starts = new WeakMap<Language, Cursor>();

export function cursorAt(language: Language): Cursor {
  const cursor = starts.get(language) ?? new Cursor(language, new Map());
  starts.set(language, cursor);
  return cursor;
}

export function matches(language: Language, text: string): boolean {
  return cursorAt(language).after(text).rest.nullable;
}

/** A shortest string of the language, readable where it can be; undefined if there is none. */
export function sample(language: Language): string | undefined {
  const reached = new Map([[language.key, { language, text: "" }]]);
  for (const { language: rest, text } of reached.values()) {
    if (rest.nullable) return text;
    for (const code of representatives(rest)) {
      const next = derive(rest, code);
      if (next.key === NOTHING.key || reached.has(next.key)) continue;
      reached.set(next.key, { language: next, text: text + String.fromCharCode(code) });
    }
    if (reached.size > LIMITS.automatonStates) {
      throw new LimitExceeded("the complexity of a pattern", LIMITS.automatonStates);
    }
  }
  return undefined;
}

export function overlaps(a: Language, b: Language): boolean {
  return sample(intersection(a, b)) !== undefined;
}

const READABLE_CODES = ["x", "0"].map((character) => character.charCodeAt(0));

/** One character from each run of characters that the language cannot tell apart as its first. */
function representatives(language: Language): number[] {
  const runStarts = new Set([...READABLE_CODES, 0]);
  collectRunStarts(language, runStarts);
  runStarts.delete(LAST_CODE_UNIT + 1);
  return [...runStarts];
}

function collectRunStarts(language: Language, into: Set<number>): void {
  if (language.kind === "literal") {
    if (language.text !== "") into.add(language.text.charCodeAt(0)).add(language.text.charCodeAt(0) + 1);
  } else if (language.kind === "chars") {
    for (const [low, high] of language.ranges) into.add(low).add(high + 1);
  } else if ("body" in language) {
    collectRunStarts(language.body, into);
  } else {
    for (const part of language.parts) {
      collectRunStarts(part, into);
      if (language.kind === "sequence" && !part.nullable) break;
    }
  }
}
