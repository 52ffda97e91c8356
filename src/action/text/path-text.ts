import { ANYTHING, intersection, type Language, noneOf, optional, plus, sequence, star, union } from "./language.ts";
import {
  concat,
  dropSuffix,
  type Hole,
  isKnown,
  join,
  knownSuffix,
  mayBe,
  mayContain,
  shaped,
  show,
  single,
  splitKnown,
  type Text,
  unknown,
} from "./text.ts";

export const NAME_CHAR: Language = noneOf("/");
export const WITHOUT_SLASH: Language = star(NAME_CHAR);
export const UNDOTTED_NAME: Language = sequence(noneOf("./"), WITHOUT_SLASH);
/** The name of a folder entry: not empty, `.` or `..`. */
export const NAME: Language = union(UNDOTTED_NAME, sequence(".", UNDOTTED_NAME), sequence("..", plus(NAME_CHAR)));
/** One or more names, joined by slashes. */
export const SUBPATH: Language = sequence(NAME, star(sequence("/", NAME)));

/** What may follow a path so that the result is the path itself, or lies below it. */
export const OR_BELOW: Language = optional(sequence("/", ANYTHING));
/** A path with a `..` in it. */
export const CLIMBS: Language = sequence(optional(sequence(ANYTHING, "/")), "..", OR_BELOW);

export interface Descendants {
  /** A bound on the last name, as from `find -name`. */
  name?: Language;
  /** Only the folder's own entries. */
  isShallow?: boolean;
  isNeverLink?: boolean;
}

/** Any path strictly below a folder, as a walk that follows no link finds it. */
export function below(folder: Text, { name, isShallow, isNeverLink }: Descendants = {}): Text {
  const last = name ? intersection(NAME, name) : NAME;
  const deep = name ? sequence(star(sequence(NAME, "/")), last) : SUBPATH;
  const hole: Hole = { language: isShallow ? last : deep, label: isShallow ? "*" : "**", isListing: true, isNeverLink };
  return concat(folder, knownSuffix(folder).endsWith("/") ? "" : "/", hole);
}

export function withoutTrailingSlashes(path: Text): Text {
  const suffix = knownSuffix(path);
  let count = 0;
  while (suffix[suffix.length - 1 - count] === "/") count++;
  return dropSuffix(path, count);
}

const DOTS_OR_EMPTY = union("", ".", "..");
const ENDS_WITHOUT_NAME = union(DOTS_OR_EMPTY, sequence(ANYTHING, "/", DOTS_OR_EMPTY));

/** What `basename` prints, without the newline. */
export function baseName(path: Text): Text {
  const trimmed = withoutTrailingSlashes(single(path));
  if (trimmed === "") return path === "" ? "" : "/";
  const last = splitKnown(trimmed, "/").at(-1) ?? "";
  if (isKnown(last) || !(mayContain(last, "/") || mayBe(last, ""))) return last;
  const label = `$(basename ${show(path)})`;
  return shaped(mayBe(last, ENDS_WITHOUT_NAME) ? union(WITHOUT_SLASH, "/") : NAME, label);
}

/** Each thing that `dirname` may print, without the newline. */
export function dirNames(path: Text): Text[] {
  const segments = splitKnown(withoutTrailingSlashes(single(path)), "/");
  const last = segments.pop() ?? "";
  if (last === "") return [path === "" ? "." : "/"];
  const parent = segments.length === 0 ? "." : withoutTrailingSlashes(join(segments, "/")) || "/";
  if (isKnown(last)) return [parent];
  const mayBeOdd = mayBe(concat("/", last, "/"), sequence(ANYTHING, "/", DOTS_OR_EMPTY, "/", ANYTHING));
  if (mayBeOdd) return [unknown(`$(dirname ${show(path)})`)];
  if (!mayContain(last, "/")) return [parent];
  return [parent, segments.length === 0 ? shaped(SUBPATH, "**") : below(parent)];
}
