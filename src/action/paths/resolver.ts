import type { Budget } from "../limits.ts";
import { cursorAt, sample } from "../text/automaton.ts";
import { complement, intersection, type Language, union } from "../text/language.ts";
import { CLIMBS, NAME, SUBPATH } from "../text/path-text.ts";
import {
  concat,
  isKnown,
  isListing,
  keyOf,
  languageOf,
  mayBe,
  mayContain,
  mayStartWith,
  piecesOf,
  show,
  splitKnown,
  type Text,
} from "../text/text.ts";
import type { Origin } from "../trace.ts";
import { anywhere, fromSegments, isAbsolute } from "./lexical.ts";
import type { Links } from "./links.ts";

/** One place that a path may name: absolute, with no `.`, `..` or link on the way. */
export interface Resolution {
  path: Text;
  isCertain: boolean;
}

/** A path part-way through being resolved. */
interface Walk {
  done: readonly Text[];
  rest: readonly Text[];
  followsLast: boolean;
  isCertain: boolean;
  hops: number;
}

/** The kernel gives up after this many links. */
const MAX_HOPS = 40;
const SYMBOLIC_STEP = 5;
const STAYS = union("", ".");
const NOT_A_SUBPATH = complement(SUBPATH);

/** Resolves paths as the kernel does, one name at a time, keeping every case that cannot be ruled out. */
export function resolve(path: Text, followsLast: boolean, when: Origin, links: Links, budget: Budget): Resolution[] {
  return new Resolver(path, when, links, budget).run(followsLast);
}

class Resolver {
  private readonly pending: Walk[] = [];
  private readonly visited = new Set<string>();
  private readonly found: Resolution[] = [];
  private hasEscaped = false;

  constructor(
    private readonly path: Text,
    private readonly when: Origin,
    private readonly links: Links,
    private readonly budget: Budget,
  ) {}

  run(followsLast: boolean): Resolution[] {
    if (!isAbsolute(this.path)) this.escape();
    else this.pending.push({ done: [], rest: splitKnown(this.path, "/"), followsLast, isCertain: true, hops: 0 });
    for (let walk = this.pending.pop(); walk; walk = this.pending.pop()) {
      // Once the path may be anywhere, only a certain case adds anything.
      if (walk.isCertain || !this.hasEscaped) this.step(walk);
    }
    return this.found;
  }

  private escape(): void {
    if (!this.hasEscaped) this.found.push({ path: anywhere(show(this.path)), isCertain: false });
    this.hasEscaped = true;
  }

  private step(walk: Walk): void {
    const [segment, ...rest] = walk.rest;
    this.budget.spend((walk.done.length + rest.length) / 200);
    const next = { ...walk, rest };
    if (segment === undefined) this.found.push({ path: fromSegments(walk.done), isCertain: walk.isCertain });
    else if (segment === "" || segment === ".") this.pending.push(next);
    else if (segment === "..") this.climb(next);
    else if (isKnown(segment)) this.enter(segment, next);
    else this.enterUnknown(segment, next);
  }

  private climb(walk: Walk): void {
    const last = walk.done.at(-1) ?? "";
    const done = walk.done.slice(0, -1);
    // Folders under /proc are links of differing depths.
    if (walk.done.length > 1 && mayBe(walk.done[0], "proc")) {
      this.escape();
      return;
    }
    this.pending.push({ ...walk, done });
    if (mayContain(last, "/"))
      this.pending.push({ ...walk, done: [...done, reshaped(last, SUBPATH)], isCertain: false });
  }

  private enterUnknown(segment: Text, walk: Walk): void {
    this.budget.spend(SYMBOLIC_STEP);
    if (!mayBe(segment, NOT_A_SUBPATH)) {
      this.enter(segment, walk);
      return;
    }
    const perhaps = { ...walk, isCertain: false };
    if (mayContain(segment, "/")) {
      if (mayBe(segment, CLIMBS)) {
        this.escape();
        return;
      }
      // Doubled slashes and dots drop out, and a trailing one follows a last link.
      this.pending.push(perhaps);
      this.enter(concat({ language: SUBPATH, label: show(segment) }), { ...perhaps, followsLast: true });
      return;
    }
    if (mayBe(segment, "..")) this.climb(perhaps);
    if (mayBe(segment, STAYS)) this.pending.push(perhaps);
    if (mayBe(segment, NAME)) this.enter(reshaped(segment, intersection(languageOf(segment), NAME)), walk);
  }

  /** Steps into one or more real names. */
  private enter(segment: Text, walk: Walk): void {
    const done = [...walk.done, segment];
    const here = fromSegments(done);
    const last = piecesOf(segment).at(-1);
    const isNoLink = typeof last === "object" && last.isNeverLink && !this.links.mayBeMadeBy(this.when);
    const followsHere = (walk.rest.length > 0 || walk.followsLast) && !isNoLink;
    if (isKnown(here)) {
      const options = followsHere ? this.links.at(here, this.when) : [];
      for (const { target, isCertain } of options)
        this.follow(target, { ...walk, isCertain: walk.isCertain && isCertain });
      if (options.length > 0 && this.links.isFixed(here, this.when)) return;
      this.pending.push({ ...walk, done, isCertain: walk.isCertain && !options.some((option) => option.isCertain) });
      return;
    }
    this.pending.push({ ...walk, done });
    const passesLinks = piecesOf(segment).some(
      (piece) => typeof piece !== "string" && !piece.isListing && mayContain(concat(piece), "/"),
    );
    if (followsHere || passesLinks) this.followLinksAlong(here, walk, followsHere, passesLinks);
  }

  /** A symbolic path that may name a known link is resolved again with that link spelled out. */
  private followLinksAlong(here: Text, walk: Walk, followsHere: boolean, passesLinks: boolean): void {
    this.budget.spend(SYMBOLIC_STEP);
    const locations = this.links.along(here, this.when, passesLinks);
    if (!locations) this.escape();
    for (const location of locations ?? []) {
      const cursor = cursorAt(languageOf(here)).after(location);
      const beyond = cursor.after("/").rest;
      const rests = [
        ...(followsHere && cursor.rest.nullable ? [walk.rest] : []),
        ...(passesLinks && sample(beyond) !== undefined
          ? [[concat({ language: beyond, label: "**" }), ...walk.rest]]
          : []),
      ];
      const done = location.split("/").slice(1, -1);
      for (const { target, isCertain } of this.links.at(location, this.when)) {
        for (const rest of rests)
          this.follow(target, { ...walk, done, rest, isCertain: walk.isCertain && isCertain && isListing(here) });
      }
    }
  }

  /** Goes on from the folder that holds a link, through its target. */
  private follow(target: Text | undefined, walk: Walk): void {
    if (this.hasEscaped && !walk.isCertain) return;
    if (target === undefined || walk.hops >= MAX_HOPS || (!isAbsolute(target) && mayStartWith(target, "/"))) {
      this.escape();
      return;
    }
    const next = {
      ...walk,
      done: isAbsolute(target) ? [] : walk.done,
      rest: [...splitKnown(target, "/"), ...walk.rest],
      hops: walk.hops + 1,
    };
    const key = JSON.stringify([next.done.map(keyOf), next.rest.map(keyOf), next.isCertain, next.followsLast]);
    this.budget.spend(1);
    if (!this.visited.has(key)) this.pending.push(next);
    this.visited.add(key);
  }
}

/** One hole in place of a segment, which is a listing if the segment was. */
function reshaped(segment: Text, language: Language): Text {
  return concat({ language, label: show(segment), isListing: isListing(segment) });
}
