import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { packageFile } from "../core/package.ts";

/** The path of a system program, or undefined so that a test can skip. In CI a missing one is a failure. */
export function systemProgram(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
  if (!found && process.env.CI) throw new Error(`${name} is not installed, and CI skips no test for that`);
  return found;
}

/** The path of a reference file kept beside the checkout, or undefined so that a test can skip. */
export function sharedFile(path: string): string | undefined {
  const file = packageFile("..", "shared", path);
  return existsSync(file) ? file : undefined;
}

/** The rows of a reference JSON Lines file; none where it is missing. */
export function sharedRows<Row = Record<string, unknown>>(path: string): Row[] {
  const file = sharedFile(path);
  return file ? parseLines(readFileSync(file, "utf8")) : [];
}

export function parseLines<Row = Record<string, unknown>>(text: string): Row[] {
  return text
    .split("\n")
    .filter((line) => line !== "")
    .map((line) => JSON.parse(line));
}
