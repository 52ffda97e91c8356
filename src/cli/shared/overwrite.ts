import { statSync } from "node:fs";
import { InputError } from "../../core/errors.ts";

function identity(file: string): string | undefined {
  try {
    const stats = statSync(file, { bigint: true });
    return stats.isFile() ? `${stats.dev}:${stats.ino}` : undefined;
  } catch {
    return undefined;
  }
}

/** Stops a slip of the hand from replacing a key, or a file that the command reads, with its output. */
export function refuseOverwrite(output: string, inputs: readonly (string | undefined)[]): void {
  const target = identity(output);
  if (target && inputs.some((input) => input !== undefined && identity(input) === target)) {
    throw new InputError("is an input of this command; write to another file", { file: output });
  }
}
