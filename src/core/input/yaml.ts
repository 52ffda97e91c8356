import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument } from "yaml";
import type { z } from "zod";
import { describeError, InputError, type Place } from "../errors.ts";
import { type KeyPath, validate } from "./schema.ts";
import { displayName, MEBIBYTE, readText } from "./text.ts";

/** Parses YAML (or JSON) against a schema. Every fault names its file, line and cause. */
export function parseYaml<T>(text: string, schema: z.ZodType<T>, file?: string): T {
  const lineCounter = new LineCounter();
  const placeAt = (offset: number): Place => ({ file, line: Math.max(1, lineCounter.linePos(offset).line) });
  const document = parseDocument(withPlainSpaces(text), { lineCounter, prettyErrors: false, merge: true });
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) throw new InputError(`not valid YAML (${fault.message})`, placeAt(fault.pos[0]));
  let value: unknown;
  try {
    value = document.toJS();
  } catch (error) {
    throw new InputError(`not valid YAML (${describeError(error)})`, { file });
  }
  if (value === null) throw new InputError("the file is empty", { file });
  return validate(schema, value, (path) => placeAt(offsetOf(document, path)));
}

/** Text pasted from a page has no-break spaces in its indentation and after its keys, where YAML needs plain ones. */
function withPlainSpaces(text: string): string {
  return text.replace(/^[- \u00a0]*([\w-]+:[ \u00a0]+)?/gm, (start) => start.replaceAll("\u00a0", " "));
}

/** Where the key at a path stands or, if it is missing, the nearest one that holds it. */
function offsetOf(document: Document, path: KeyPath): number {
  if (path.length === 0) return document.contents?.range?.[0] ?? 0;
  const parentPath = path.slice(0, -1);
  const parent = document.getIn(parentPath, true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, parentPath);
}

/** Finds the line of a key in text that `parseYaml` has accepted. */
export function lineFinder(text: string): (path: KeyPath) => number {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true });
  return (path) => lineCounter.linePos(offsetOf(document, path)).line;
}

export function readYaml<T>(file: string, schema: z.ZodType<T>): T {
  return parseYaml(readText(file, MEBIBYTE), schema, displayName(file));
}
