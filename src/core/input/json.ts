import { describeError, InputError, type Place } from "../errors.ts";
import { displayName, readText } from "./text.ts";

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function parseJson(text: string, place: Place = {}): unknown {
  if (text.trim() === "") throw new InputError("empty, where JSON was expected", place);
  try {
    return JSON.parse(text);
  } catch (error) {
    const cause = describeError(error).replace(/( in JSON)? at position.*|, (\.\.\.)?".*is not valid JSON$/s, "");
    const line = place.line ?? text.slice(0, faultOffset(text)).split("\n").length;
    throw new InputError(`not valid JSON (${cause})`, { ...place, line });
  }
}

/** The engine gives no position for some faults, so find the longest start of the text that is merely unfinished. */
function faultOffset(text: string): number {
  let good = 0;
  let bad = text.trimEnd().length;
  while (bad - good > 1) {
    const middle = (good + bad) >> 1;
    if (isUnfinished(text.slice(0, middle))) good = middle;
    else bad = middle;
  }
  return good;
}

function isUnfinished(start: string): boolean {
  try {
    JSON.parse(start);
    return true;
  } catch (error) {
    const message = describeError(error);
    const position = /at position (\d+)/.exec(message);
    return position ? Number(position[1]) >= start.length : message.includes("end of JSON");
  }
}

export function readJson(file: string, maxBytes?: number): unknown {
  return parseJson(readText(file, maxBytes), { file: displayName(file) });
}
