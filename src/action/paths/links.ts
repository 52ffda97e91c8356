import type { Budget } from "../limits.ts";
import { cursorAt, overlaps } from "../text/automaton.ts";
import { ANYTHING, type Language, sequence, union } from "../text/language.ts";
import { OR_BELOW } from "../text/path-text.ts";
import { isKnown, languageOf, mayBe, type Text } from "../text/text.ts";
import type { Origin } from "../trace.ts";
import type { Disk } from "./disk.ts";
import { isWithin, knownFolder } from "./lexical.ts";

/** A change that the command makes to the shape of the file tree, at a resolved location. */
export type TreeChange = { location: Text; origin: Origin } & (
  | { kind: "link" /** Undefined if it may lead anywhere. */; target: Text | undefined }
  | { kind: "copy"; source: Text }
  | { kind: "removal" }
);

/** One thing that a path may be: a link to a target, or to anywhere. */
export interface LinkOption {
  target: Text | undefined;
  isCertain: boolean;
}

/** Links of the kernel's own, which lead wherever a process has been. */
const MAGIC_LINK = /^\/proc\/[^/]+\/(cwd|root|exe|fd\/[^/]+|task|map_files|ns)$|^\/dev\/(fd|std(in|out|err))$/;
const MAGIC_FOLDERS = ["/proc/self/root", "/proc/1/root", "/dev/fd"];
const MAGIC_NAMES = sequence(ANYTHING, "/", union("cwd", "root", "exe", "fd", "task", "map_files", "ns"), OR_BELOW);
const CHANGES_PER_STEP = 50;
const MAX_COPY_CHAIN = 8;

export function withDescendants(path: Text): Language {
  return sequence(languageOf(path), OR_BELOW);
}

/** Whether a path may be a folder, or lie below it. */
export function mayBeWithin(path: Text, folder: Text): boolean {
  if (isKnown(path) && isKnown(folder)) return isWithin(path, folder);
  const [a, b] = [knownFolder(path), knownFolder(folder)];
  return (isWithin(a, b) || isWithin(b, a)) && (folder === "/" || mayBe(path, withDescendants(folder)));
}

/** Whether something that one command does can come before what another does. */
export function mayPrecede(first: Origin, second: Origin): boolean {
  if (first.order === second.order) return second.repeats && second.isUnordered;
  if (first.site === second.site && !second.repeats) return false;
  return first.order < second.order || second.isUnordered;
}

/** The links that a path can meet: those on disk, and those that the command makes, copies or moves. */
export class Links {
  constructor(
    private readonly disk: Disk | undefined,
    private readonly changes: readonly TreeChange[],
    private readonly budget: Budget,
  ) {}

  /** What links a known path may be when a command reaches it. */
  at(path: string, when: Origin, chain = 0): LinkOption[] {
    if (MAGIC_LINK.test(path) || chain > MAX_COPY_CHAIN) return [{ target: undefined, isCertain: false }];
    const options: LinkOption[] = [];
    const onDisk = path.startsWith("/proc/") ? undefined : this.disk?.linkAt(path);
    if (onDisk !== undefined) options.push({ target: onDisk, isCertain: !this.mayBeRemoved(path, when) });
    for (const change of this.before(when)) {
      const { location, origin } = change;
      const isSure = isKnown(location) && origin.isCertain && origin.order < when.order;
      if (change.kind === "link" && mayBe(location, path)) {
        options.push({ target: change.target, isCertain: isSure && !this.mayBeRemoved(path, when, origin) });
      } else if (change.kind === "copy" && mayBeWithin(path, location)) {
        const copied =
          isKnown(location) && isKnown(change.source)
            ? this.at(change.source + path.slice(location.length), origin, chain + 1)
            : this.anyFrom(change.source, origin, chain);
        options.push(...copied.map(({ target, isCertain }) => ({ target, isCertain: isSure && isCertain })));
      }
    }
    return options;
  }

  /** Whether the path is a link on disk that stays one, so that no other case needs following. */
  isFixed(path: string, when: Origin): boolean {
    return this.disk?.linkAt(path) !== undefined && !this.mayBeRemoved(path, when);
  }

  /** The known paths, among or on the way to a symbolic one, that may be links; undefined if some cannot be named. */
  along(path: Text, when: Origin, includesInterior: boolean): string[] | undefined {
    const language = languageOf(path);
    const isMet = (location: Text): boolean => {
      if (!isKnown(location))
        return overlaps(language, includesInterior ? withDescendants(location) : languageOf(location));
      const cursor = cursorAt(language).after(location);
      return cursor.rest.nullable || (includesInterior && !cursor.after("/").isDead);
    };
    const folder = knownFolder(path);
    if (
      isWithin(folder, "/proc")
        ? mayBe(path, MAGIC_NAMES)
        : MAGIC_FOLDERS.some((magic) => isWithin(magic, folder) && isMet(magic))
    )
      return undefined;

    const found = new Set<string>();
    for (const change of this.before(when)) {
      if (change.kind === "link" && isMet(change.location)) {
        if (!isKnown(change.location)) return undefined;
        found.add(change.location);
      } else if (
        change.kind === "copy" &&
        mayBeWithin(path, change.location) &&
        this.anyFrom(change.source, change.origin, 0).length > 0
      ) {
        return undefined;
      }
    }
    for (const entry of this.disk?.walk(folder, language) ?? [])
      if (entry.isLink && isMet(entry.path)) found.add(entry.path);
    return [...found];
  }

  /** A link to anywhere, if there may be any link at or below a source. */
  private anyFrom(source: Text, when: Origin, chain: number): LinkOption[] {
    return this.mayHoldLink(source, when, chain) ? [{ target: undefined, isCertain: false }] : [];
  }

  private mayHoldLink(source: Text, when: Origin, chain: number): boolean {
    if (chain > MAX_COPY_CHAIN) return true;
    for (const change of this.before(when)) {
      if (change.kind === "removal") continue;
      const isInside = mayBeWithin(change.location, source);
      if (change.kind === "link" && isInside) return true;
      const isRelated =
        change.kind === "copy" &&
        change.origin.order !== when.order &&
        (isInside || mayBeWithin(source, change.location));
      if (isRelated && this.mayHoldLink(change.source, change.origin, chain + 1)) return true;
    }
    if (!this.disk) return false;
    if (isKnown(source) && this.disk.linkAt(source) !== undefined) return true;
    for (const entry of this.disk.walk(knownFolder(source), withDescendants(source))) {
      if (entry.isLink && entry.cursor.rest.nullable) return true;
    }
    return false;
  }

  private mayBeRemoved(path: string, when: Origin, since?: Origin): boolean {
    return this.before(when).some(
      ({ kind, location, origin }) =>
        kind === "removal" && origin.order > (since?.order ?? 0) && mayBeWithin(path, location),
    );
  }

  private before(when: Origin): TreeChange[] {
    this.budget.spend(this.changes.length / CHANGES_PER_STEP);
    return this.changes.filter(({ origin }) => mayPrecede(origin, when));
  }
}
