/** Where in the user's input a fault lies. */
export interface Place {
  file?: string;
  line?: number;
}

/** Unreadable input or bad usage: the only failure that a check throws. The command line exits 2. */
export class InputError extends Error {
  override readonly name = "InputError";
  /** The message without its place. */
  readonly problem: string;
  readonly place: Place;

  constructor(problem: string, place: Place = {}) {
    const where = [place.file, place.line && `line ${place.line}`].filter(Boolean).join(", ");
    super(where ? `${where}: ${problem}` : problem);
    this.problem = problem;
    this.place = place;
  }
}

export function describeError(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

const FILE_FAULTS: Record<string, string> = {
  ENOENT: "no such file or folder",
  EISDIR: "is a folder, not a file",
  ENOTDIR: "a part of the path is not a folder",
  EACCES: "permission denied",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
};

/** Turns a failed read or write of a file that the user named into a message for them. */
export function fileError(error: unknown, file: string): InputError {
  if (error instanceof InputError) return error;
  return new InputError(FILE_FAULTS[errorCode(error) ?? ""] ?? describeError(error), { file });
}
