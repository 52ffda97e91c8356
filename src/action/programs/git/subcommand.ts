import { isKnown, show, type Text } from "../../text/text.ts";
import type { Arguments } from "../engine/arguments.ts";
import { readArguments } from "../engine/program.ts";
import type { Repository } from "./repository.ts";

/** One of git's subcommands, given the words after its name. */
export type Subcommand = (git: Repository, words: readonly Text[]) => void;
export type Subcommands = Readonly<Record<string, Subcommand>>;

/** A subcommand with a flag table. Its paths are relative to `-C`, so the table's roles cannot state them. */
export function subcommand(flags: string, behaviour?: (git: Repository, args: Arguments) => void): Subcommand {
  return (git, words) => {
    const args = readArguments(git.call, { flags, isPartial: true }, words);
    behaviour?.(git, args);
  };
}

/** A subcommand such as `stash`, whose first word chooses among others. */
export function choosing(name: string, choices: Subcommands, withoutChoice?: Subcommand): Subcommand {
  return (git, words) => {
    const [choice = ""] = words;
    if (isKnown(choice) && Object.hasOwn(choices, choice)) choices[choice](git, words.slice(1));
    else if (withoutChoice && isKnown(choice) && /^(?:-|$)/.test(choice)) withoutChoice(git, words);
    else git.call.opaque("unknown-argument", `${name} ${show(choice)} is not a known subcommand`);
  };
}

export function opensEditor(git: Repository, name: string): void {
  git.call.opaque("opaque-code", `git ${name} opens an editor`);
}
