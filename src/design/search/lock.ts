import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, resolve } from "node:path";
import { errorCode, fileError, InputError } from "../../core/errors.ts";

/** A lock file cannot tell two runs of one process apart. */
const held = new Set<string>();

/** Keeps a second run from writing the same file, and returns the release. A killed run's lock is taken over. */
export function lockOutput(file: string): () => void {
  const lock = resolve(`${file}.lock`);
  if (held.has(lock)) throw new InputError("another run in this process is writing it", { file });
  const claim = (): void => writeFileSync(lock, `${process.pid} ${hostname()}\n`, { flag: "wx" });
  try {
    const isPlain = statSync(file, { throwIfNoEntry: false })?.isFile() ?? true;
    if (!isPlain) throw new InputError("not a plain file, so a run could not resume from it", { file });
    mkdirSync(dirname(lock), { recursive: true });
    try {
      claim();
    } catch (error) {
      if (errorCode(error) !== "EEXIST") throw error;
      const [pid, host = hostname()] = readFileSync(lock, "utf8").trim().split(" ");
      if (host !== hostname() || isRunning(Number(pid))) {
        throw new InputError(`process ${pid} on ${host} is writing it; if it has ended, delete ${lock}`, { file });
      }
      rmSync(lock, { force: true });
      claim();
    }
  } catch (error) {
    throw fileError(error, file);
  }
  held.add(lock);
  return () => {
    held.delete(lock);
    rmSync(lock, { force: true });
  };
}

function isRunning(pid: number): boolean {
  // A container that starts again gives out the same ids.
  if (!(pid > 0) || pid === process.pid) return false;
  try {
    process.kill(pid, 0);
    return true;
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}
