import { existsSync, mkdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileError } from "./errors.ts";

/**
 * Replaces a file in one step, so that a reader or a crash never sees half of it. Missing folders are made,
 * and an existing file keeps its permissions and any link that leads to it.
 */
export function writeFileAtomic(file: string, data: string | Uint8Array, options: { mode?: number } = {}): void {
  let temporary: string | undefined;
  try {
    const existing = statSync(file, { throwIfNoEntry: false });
    if (existing && !existing.isFile()) {
      // A device or pipe such as /dev/stdout cannot be replaced.
      writeFileSync(file, data);
      return;
    }
    const target = existing ? realpathSync(file) : file;
    mkdirSync(dirname(target), { recursive: true });
    temporary = `${target}.${process.pid}-${Math.random().toString(36).slice(2)}.tmp`;
    writeFileSync(temporary, data, { flag: "wx", mode: options.mode ?? existing?.mode });
    renameSync(temporary, target);
  } catch (error) {
    if (temporary && existsSync(temporary)) rmSync(temporary);
    throw fileError(error, file);
  }
}
