import { LIMITS, LimitExceeded } from "../limits.ts";
import {
  ANYTHING,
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
      const afterFirst = derive(first, code);
      const withinFirst = afterFirst.key === NOTHING.key ? NOTHING : sequence(afterFirst, ...rest);
      return first.nullable ? union(withinFirst, derive(sequence(...rest), code)) : withinFirst;
    }
  }
}

const MAX_CACHED_STATES = 20_000;
const KEY_LENGTH_PER_UNIT = 200;

/** States are shared between languages and checks, since most questions recur. */
let states = new Map<string, Cursor>();
let stateCount = 0;
let meter: { work: number } | undefined;

/** Runs one check under a limit on its searches. The work counted does not depend on what is cached. */
export function metered<T>(check: () => T): T {
  if (states.size > MAX_CACHED_STATES) states = new Map();
  const outer = meter;
  meter = { work: 0 };
  try {
    return check();
  } finally {
    meter = outer;
  }
}

interface Found {
  text: string | undefined;
  work: number;
  /** The check that has paid for it. */
  paidBy?: object;
}

/** A state of a language's automaton, built only as far as it is used. */
export class Cursor {
  readonly id: number = stateCount++;
  readonly isDead: boolean;
  /** Searches that began here, by the other language's state. */
  readonly searches = new Map<number, Found>();
  private readonly next = new Map<number, Cursor>();
  private codes: number[] | undefined;

  constructor(
    /** What may still follow. */
    readonly rest: Language,
  ) {
    this.isDead = rest.key === NOTHING.key;
  }

  get representatives(): number[] {
    this.codes ??= representatives(this.rest);
    return this.codes;
  }

  after(text: string): Cursor {
    let cursor: Cursor = this;
    for (let index = 0; index < text.length && !cursor.isDead; index++) cursor = cursor.step(text.charCodeAt(index));
    return cursor;
  }

  step(code: number): Cursor {
    let cursor = this.next.get(code);
    if (!cursor) {
      cursor = cursorAt(derive(this.rest, code));
      this.next.set(code, cursor);
    }
    return cursor;
  }
}

export function cursorAt(language: Language): Cursor {
  let cursor = states.get(language.key);
  if (!cursor) {
    cursor = new Cursor(language);
    states.set(language.key, cursor);
  }
  return cursor;
}

export function matches(language: Language, text: string): boolean {
  return cursorAt(language).after(text).rest.nullable;
}

/** A shortest string that is in both languages, readable where it can be; undefined if there is none. */
export function sample(language: Language, other: Language = ANYTHING): string | undefined {
  const [a, b] = [cursorAt(language), cursorAt(other)];
  const found = a.searches.get(b.id) ?? search(a, b);
  a.searches.set(b.id, found);
  if (meter) {
    meter.work += found.paidBy === meter ? 1 : found.work;
    found.paidBy = meter;
    if (meter.work > LIMITS.patternWork) throw new LimitExceeded("the work on unknown text", LIMITS.patternWork);
  }
  return found.text;
}

export function overlaps(a: Language, b: Language): boolean {
  return sample(a, b) !== undefined;
}

/** Breadth first through both automata at once. */
function search(first: Cursor, second: Cursor): Found {
  const reached = new Map([[`${first.id} ${second.id}`, { a: first, b: second, text: "" }]]);
  let work = 0;
  for (const { a, b, text } of reached.values()) {
    work += 1 + (a.rest.key.length + b.rest.key.length) / KEY_LENGTH_PER_UNIT;
    if (a.rest.nullable && b.rest.nullable) return { text, work };
    if (work > LIMITS.patternWork) throw new LimitExceeded("the work on unknown text", LIMITS.patternWork);
    for (const code of [...a.representatives, ...b.representatives]) {
      const nextA = a.step(code);
      const nextB = nextA.isDead ? nextA : b.step(code);
      if (nextB.isDead || reached.has(`${nextA.id} ${nextB.id}`)) continue;
      reached.set(`${nextA.id} ${nextB.id}`, { a: nextA, b: nextB, text: text + String.fromCharCode(code) });
    }
  }
  return { text: undefined, work };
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
