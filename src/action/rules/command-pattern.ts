import { ANYTHING, complement, intersection, type Language, sequence } from "../text/language.ts";
import { CLIMBS, WITHOUT_SLASH } from "../text/path-text.ts";
import { isMany, mayBe, type Text } from "../text/text.ts";

/**
 * An entry of `trust` or `ask`. One word names a program, with any arguments. Several words must match one for
 * one, and a final `*` stands for any further arguments. Within a word, `*` stays inside one folder.
 */
export class CommandPattern {
  private readonly words: readonly Language[];
  private readonly isOpen: boolean;

  constructor(readonly source: string) {
    const words = [...source.matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g)].map(
      ([, double, single, bare]) => double ?? single ?? bare,
    );
    this.isOpen = words.length === 1 || words.at(-1) === "*";
    this.words = (words.length > 1 && this.isOpen ? words.slice(0, -1) : words).map(wordLanguage);
  }

  /** Whether the command matches, whatever its unknown parts turn out to be. */
  surelyMatches(command: readonly Text[]): boolean {
    if (this.isOpen ? command.length < this.words.length : command.length !== this.words.length) return false;
    return this.words.every((word, index) => !isMany(command[index]) && !mayBe(command[index], complement(word)));
  }

  /** Whether the command may start with the pattern's words, skipping anything between them, such as flags. */
  mayMatch(command: readonly Text[]): boolean {
    const [program, ...wanted] = this.words;
    if (!mayBe(command[0], program)) return false;
    let matched = 0;
    for (const arg of isMany(command[0]) ? command : command.slice(1)) {
      while (matched < wanted.length && mayBe(arg, wanted[matched])) {
        matched++;
        if (!isMany(arg)) break;
      }
    }
    return matched === wanted.length;
  }
}

function wordLanguage(word: string): Language {
  if (word === "*") return ANYTHING;
  const language = sequence(
    ...word.split(/(\*+)/).map((part, index) => (index % 2 === 0 ? part : part === "*" ? WITHOUT_SLASH : ANYTHING)),
  );
  return word.includes("*") && !word.includes("..") ? intersection(language, complement(CLIMBS)) : language;
}
