import { posix } from "node:path";
import { below } from "../../text/path-text.ts";
import { concat, isKnown, knownPrefix, knownSuffix, type Text, unknown } from "../../text/text.ts";
import type { DiskView, Invocation } from "../invocation.ts";

/** Where a repository may be. */
export interface Place {
  readonly workTree: Text;
  /** The folders of its metadata: two for a linked work tree, whose last is shared with the others. */
  readonly gitFolders: readonly Text[];
  /** It is known to be there before the command runs. */
  readonly exists: boolean;
}

function placeAt(folder: Text, exists: boolean): Place {
  return { workTree: folder, gitFolders: [concat(folder, "/.git")], exists };
}

function ancestry(folder: string): string[] {
  return folder === "/" ? [] : [folder, ...ancestry(posix.dirname(folder))];
}

function pathIn(file: string, text: string | undefined, pattern: RegExp): Text {
  const path = text === undefined ? undefined : pattern.exec(text)?.[1];
  if (path === undefined) return unknown(`the folder named in ${file}`);
  return path.startsWith("/") ? path : `${posix.dirname(file)}/${path}`;
}

/** Follows a gitfile, and then the pointer from a linked work tree to the shared folder. */
export function gitFoldersOnDisk(disk: DiskView, entry: string): Text[] {
  const own = disk.kindOf(entry) === "file" ? pathIn(entry, disk.textOf(entry), /^gitdir: (.+)\n?$/) : entry;
  const pointer = `${own}/commondir`;
  if (!isKnown(own) || disk.kindOf(pointer) === undefined) return [own];
  return [own, pathIn(pointer, disk.textOf(pointer), /^(.+)\n?$/)];
}

/** Git passes over a `.git` that is not a repository, and looks further up. */
function isRepository(disk: DiskView, [own, shared = own]: readonly Text[]): boolean {
  if (!isKnown(own) || !isKnown(shared)) return true;
  const hasHead = /^(?:ref: refs\/|[\da-f]{40})/.test(disk.textOf(`${own}/HEAD`) ?? "");
  return hasHead && ["objects", "refs"].every((name) => disk.kindOf(`${shared}/${name}`) === "folder");
}

function placeOnDisk(disk: DiskView, folder: string): Place {
  for (const entry of [`${folder}/.git`, folder]) {
    const gitFolders = gitFoldersOnDisk(disk, entry);
    if (isRepository(disk, gitFolders)) return { workTree: folder, gitFolders, exists: true };
  }
  return placeAt(folder, false);
}

/** Each place where git may find its repository from a folder, nearest first. Only the last can be known to exist. */
export function placesFrom(call: Invocation, start: Text): Place[] {
  const real = call.realPath(start);
  const prefix = knownPrefix(real);
  const known = isKnown(real) ? real : prefix.slice(0, Math.max(0, prefix.lastIndexOf("/"))) || "/";
  const places: Place[] = [];
  if (!isKnown(real)) {
    // On disk, a folder that cannot be named may hold a gitfile that points anywhere. One from mktemp is new.
    const isFresh = real.pieces.every((piece) => typeof piece === "string" || (piece.isNeverLink && !piece.isListing));
    const isInside = real.pieces.filter((piece) => typeof piece !== "string").length > 1 || knownSuffix(real) !== "";
    const place = placeAt(isFresh && !isInside ? real : below(known), false);
    places.push(!call.disk || isFresh ? place : { ...place, gitFolders: [unknown("a repository")] });
  }
  for (const folder of ancestry(known)) {
    const place = call.disk ? placeOnDisk(call.disk, folder) : placeAt(folder, folder === call.startFolder);
    places.push(place);
    if (place.exists) break;
  }
  if (!places.at(-1)?.exists && (places.length === 0 || call.disk?.kindOf("/.git"))) places.push(placeAt("/", false));
  if (!call.disk) call.assume("git-root");
  return places;
}
