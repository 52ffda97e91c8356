import { InputError, type Place } from "../errors.ts";
import { parseJson } from "../input/json.ts";
import { displayName, MEBIBYTE, readText } from "../input/text.ts";

const MAX_BYTES = 448 * MEBIBYTE;

/** The receipts of a file: one a line as a check writes them, or a single one spread over many lines. */
export function readReceipts(path: string): { receipt: unknown; place: Place }[] {
  const file = displayName(path);
  const text = readText(path, MAX_BYTES);
  const lines = text
    .split("\n")
    .map((content, index) => ({ content: content.trim(), place: { file, line: index + 1 } }))
    .filter(({ content }) => content !== "");
  if (lines.length === 0) throw new InputError("holds no receipt", { file });
  if (!lines[0].content.endsWith("}")) return [{ receipt: parseJson(text, { file }), place: { file } }];
  return lines.map(({ content, place }) => ({ receipt: parseJson(content, place), place }));
}
