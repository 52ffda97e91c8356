/** An inclusive range of UTF-16 code units. */
export type Range = readonly [low: number, high: number];

type Shape =
  | { kind: "literal"; text: string }
  | { kind: "chars"; ranges: readonly Range[] }
  | { kind: "sequence" | "union" | "intersection"; parts: readonly Language[] }
  | { kind: "star" | "complement"; body: Language };

/** A regular set of strings. Equal keys mean equal sets; `nullable` says whether it holds the empty string. */
export type Language = Shape & { readonly key: string; readonly nullable: boolean };

export const LAST_CODE_UNIT = 0xffff;

export function literal(text: string): Language {
  return { kind: "literal", text, key: `"${text.length}:${text}`, nullable: text === "" };
}

export function charRanges(ranges: readonly Range[]): Language {
  return { kind: "chars", ranges, key: `[${ranges.join(" ")}]`, nullable: false };
}

/** One character out of the given ones. */
export function oneOf(characters: string): Language {
  const ranges: [number, number][] = [];
  for (const code of sortedCodes(characters)) {
    const last = ranges.at(-1);
    if (last?.[1] === code - 1) last[1] = code;
    else ranges.push([code, code]);
  }
  return charRanges(ranges);
}

/** One character other than the given ones. */
export function noneOf(characters: string): Language {
  const ranges: Range[] = [];
  let low = 0;
  for (const code of [...sortedCodes(characters), LAST_CODE_UNIT + 1]) {
    if (low < code) ranges.push([low, code - 1]);
    low = code + 1;
  }
  return charRanges(ranges);
}

function sortedCodes(characters: string): number[] {
  const codes = new Set(characters.split("").map((character) => character.charCodeAt(0)));
  return [...codes].sort((a, b) => a - b);
}

export const NOTHING: Language = charRanges([]);
export const EMPTY: Language = literal("");
export const ANY_CHAR: Language = noneOf("");
export const ANYTHING: Language = star(ANY_CHAR);

export function sequence(...items: (Language | string)[]): Language {
  const parts = flatten("sequence", items).filter((part) => part.key !== EMPTY.key);
  if (parts.some((part) => part.key === NOTHING.key)) return NOTHING;
  if (parts.length <= 1) return parts[0] ?? EMPTY;
  return { kind: "sequence", parts, key: keyOf(".", parts), nullable: parts.every((part) => part.nullable) };
}

export function union(...items: (Language | string)[]): Language {
  const parts = distinct(flatten("union", items)).filter((part) => part.key !== NOTHING.key);
  if (parts.some((part) => part.key === ANYTHING.key)) return ANYTHING;
  if (parts.length <= 1) return parts[0] ?? NOTHING;
  return { kind: "union", parts, key: keyOf("|", parts), nullable: parts.some((part) => part.nullable) };
}

export function intersection(...items: Language[]): Language {
  const parts = distinct(flatten("intersection", items)).filter((part) => part.key !== ANYTHING.key);
  if (parts.some((part) => part.key === NOTHING.key)) return NOTHING;
  if (parts.length <= 1) return parts[0] ?? ANYTHING;
  return { kind: "intersection", parts, key: keyOf("&", parts), nullable: parts.every((part) => part.nullable) };
}

export function complement(body: Language): Language {
  if (body.key === NOTHING.key) return ANYTHING;
  if (body.key === ANYTHING.key) return NOTHING;
  if (body.kind === "complement") return body.body;
  return { kind: "complement", body, key: keyOf("~", [body]), nullable: !body.nullable };
}

export function star(body: Language): Language {
  return body.kind === "star" ? body : { kind: "star", body, key: keyOf("*", [body]), nullable: true };
}

export function plus(body: Language): Language {
  return sequence(body, star(body));
}

export function optional(body: Language | string): Language {
  return union(EMPTY, body);
}

export function containing(part: Language | string): Language {
  return sequence(ANYTHING, part, ANYTHING);
}

function flatten(kind: "sequence" | "union" | "intersection", items: (Language | string)[]): Language[] {
  return items.flatMap((item) => {
    if (typeof item === "string") return literal(item);
    return item.kind === kind ? item.parts : item;
  });
}

/** Sorted and without repeats, which keeps the number of a language's derivatives finite. */
function distinct(parts: Language[]): Language[] {
  return [...new Map(parts.map((part) => [part.key, part])).values()].sort((a, b) => (a.key < b.key ? -1 : 1));
}

function keyOf(operator: string, parts: readonly Language[]): string {
  return `(${operator}${parts.map((part) => part.key).join("")})`;
}
