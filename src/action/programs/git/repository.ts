import { posix } from "node:path";
import {
  ANYTHING,
  complement,
  intersection,
  type Language,
  optional,
  sequence,
  star,
  union,
} from "../../text/language.ts";
import { NAME, OR_BELOW, SUBPATH, UNDOTTED_NAME } from "../../text/path-text.ts";
import { concat, type Hole, isKnown, mayBe, shaped, type Text } from "../../text/text.ts";
import { reliesOnHomeFiles, within } from "../engine/paths.ts";
import { stating, unclearArgument } from "../engine/program.ts";
import type { Invocation } from "../invocation.ts";
import type { Place } from "./location.ts";
import { MOVES_HOOKS, RUNS_PROGRAM } from "./settings.ts";

/** Whoever writes one of these in a git folder decides what git runs, or which repository it finds. */
const DECISIVE = ["config", "config.worktree", "commondir", "HEAD", "hooks", "modules", "worktrees"];
const EVERY_CHANGE_HOOKS = ["reference-transaction", "post-index-change"];

function namesOtherThan(...names: string[]): Language {
  return intersection(NAME, complement(union(...names)));
}

function listing(paths: Language | string, label: string): Hole {
  return { language: sequence(paths), label, isListing: true };
}

/** The path that a pathspec names, if it has no wildcard or magic and stays below the working folder. */
function plainPath(pathspec: Text): string | undefined {
  if (!isKnown(pathspec) || /^:|[*?[\\]/.test(pathspec)) return undefined;
  const path = posix.normalize(pathspec).replace(/\/$/, "");
  return mayBe(path, SUBPATH) ? path : undefined;
}

/** Git names nothing of its own with a leading dot, and a lock file is gone again when it ends. */
const METADATA_NAME = intersection(UNDOTTED_NAME, complement(sequence(ANYTHING, ".lock")));
const METADATA = shaped(
  sequence(
    intersection(METADATA_NAME, namesOtherThan("config", "config.worktree", "hooks")),
    star(sequence("/", METADATA_NAME)),
  ),
  "**",
);
/** Any file of a work tree, from its top. */
export const TRACKED: Hole = listing(sequence(namesOtherThan(".git"), optional(sequence("/", SUBPATH))), "**");
const CONFIGURATION_PATH = sequence(
  ANYTHING,
  union(sequence("/.git", OR_BELOW), "/HEAD", "/.gitconfig", "/.config", "/.config/git", "/git/config"),
);

/** The repository that one run of git works on, and the effects that it can have there. */
export class Repository {
  constructor(
    readonly call: Invocation,
    /** Where git runs, after `-C`. */
    readonly folder: Text,
    readonly places: readonly Place[],
    readonly takesOptionalLocks: boolean,
  ) {}

  /** The place where the repository is known to be, unless the command makes a nearer one. */
  get found(): Place | undefined {
    return this.places.find((place) => place.exists);
  }

  /** The text of its configuration, where the disk shows it. */
  get config(): string | undefined {
    const shared = this.found?.gitFolders.at(-1);
    return shared !== undefined && isKnown(shared) ? this.call.disk?.textOf(`${shared}/config`) : undefined;
  }

  /** The folders of its submodules, where the disk shows them. */
  get submodules(): Text[] {
    const root = this.found?.workTree;
    const list = root !== undefined && isKnown(root) ? this.call.disk?.textOf(`${root}/.gitmodules`) : undefined;
    return [...(list ?? "").matchAll(/^\s*path\s*=\s*(.*\S)/gm)].map(([, path]) => `${root}/${path}`);
  }

  path(path: Text): Text {
    return within(this.folder, path);
  }

  /** States what every subcommand takes for granted. */
  open(): void {
    const { call } = this;
    const what = "git's configuration";
    call.assume("no-git-hooks");
    reliesOnHomeFiles(call, ".gitconfig", ".config/git");
    for (const { workTree, gitFolders, exists } of this.places) {
      const entry = concat(workTree, "/.git");
      const isPlain = exists && gitFolders[0] === entry;
      if (!isPlain) call.reliesOn(entry, what);
      if (!exists) call.reliesOn(concat(workTree, "/HEAD"), what);
      for (const folder of exists ? gitFolders : []) {
        for (const name of DECISIVE) call.reliesOn(concat(folder, "/", name), what);
      }
    }
    // Git runs itself in each submodule, under the configuration there.
    for (const path of this.submodules) call.reliesOn(concat(path, "/.git"), what);
    const key = RUNS_PROGRAM.exec(this.config ?? "");
    if (key)
      call.opaque("opaque-code", `the repository's configuration sets ${key[1] ?? key[2]}, so git may run a program`);
    this.eachPlace(false, ({ gitFolders }) => {
      for (const folder of gitFolders) call.read(folder, { tree: true });
    });
  }

  /** Quarantines where the disk shows one of these hooks. */
  runsHooks(...names: string[]): void {
    const shared = this.found?.gitFolders.at(-1);
    if (shared === undefined || !isKnown(shared)) return;
    const hook = names.find((name) => this.call.disk?.kindOf(`${shared}/hooks/${name}`) !== undefined);
    if (hook) this.call.opaque("opaque-code", `git runs the repository's ${hook} hook`);
    else if (MOVES_HOOKS.test(this.config ?? "")) {
      const folder = /hooksPath\s*=\s*([\w./-]+)\s*$/im.exec(this.config ?? "")?.[1];
      const path = folder && this.found && within(this.found.workTree, folder);
      const isAbsent = (name: string): boolean => this.call.disk?.kindOf(`${path}/${name}`) === undefined;
      if (path && isKnown(path) && names.every(isAbsent)) this.call.reliesOn(path, "git's hooks");
      else this.call.opaque("opaque-code", "git runs the hooks that the repository's core.hooksPath names");
    }
  }

  /** Objects, references and the index; not the configuration or the hooks. */
  writesMetadata(isCertain = true): void {
    this.runsHooks(...EVERY_CHANGE_HOOKS);
    this.eachPlace(isCertain, ({ gitFolders }) => {
      for (const folder of gitFolders) this.call.write(concat(folder, "/", METADATA));
    });
  }

  /** Even a subcommand that only looks saves what it learns about the work tree. */
  refreshesIndex(): void {
    this.runsHooks("post-index-change");
    this.eachPlace(false, ({ gitFolders }) => this.call.write(concat(gitFolders[0], "/index")));
  }

  writesConfig(isCertain: boolean): void {
    this.eachPlace(isCertain, ({ gitFolders }) => this.call.write(concat(gitFolders.at(-1) ?? "", "/config")));
  }

  /** Reads the files that the pathspecs match, or all of them. Ignore files may spare any. */
  readsFiles(pathspecs: readonly Text[] = []): void {
    this.eachMatch(pathspecs, false, (files) => this.call.read(files, { follow: "none" }));
  }

  /** Replaces files with ones from the history, which may be links. */
  checksOut(pathspecs: readonly Text[] = []): void {
    this.writesMetadata();
    this.eachMatch(pathspecs, true, (files) => {
      this.call.create(files);
      this.call.plantsLinks(files);
    });
  }

  removesFiles(pathspecs: readonly Text[]): void {
    this.eachMatch(pathspecs, true, (files) => this.call.remove(files));
  }

  /** A path that the user names for git to write. Git is trusted not to spoil its own configuration, so this checks. */
  output(path: Text): Text {
    const output = this.path(path);
    if (mayBe(this.call.realPath(output), CONFIGURATION_PATH))
      unclearArgument(this.call, path, "may be git's own file");
    return output;
  }

  /** Git never passes through a link in its work tree, so the files are stated as a listing of it. */
  private eachMatch(pathspecs: readonly Text[], isCertain: boolean, state: (files: Text) => void): void {
    const paths = pathspecs.flatMap((pathspec) => plainPath(pathspec) ?? []);
    if (paths.length === 0 || paths.length < pathspecs.length) {
      this.eachPlace(isCertain && pathspecs.every(isKnown), ({ workTree }) => state(concat(workTree, "/", TRACKED)));
      return;
    }
    stating(this.call, isCertain, () => {
      for (const path of paths) state(concat(this.folder, "/", listing(path, path)));
      for (const path of paths) state(concat(this.folder, "/", listing(sequence(path, "/", SUBPATH), `${path}/**`)));
    });
  }

  private eachPlace(isCertain: boolean, state: (place: Place) => void): void {
    const likeliest = this.found ?? this.places[0];
    for (const place of this.places) stating(this.call, isCertain && place === likeliest, () => state(place));
  }
}
