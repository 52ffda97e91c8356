import { LIMITS, LimitExceeded } from "../../limits.ts";
import { globLanguage } from "../../text/glob.ts";
import { intersection, type Language, union } from "../../text/language.ts";
import { isKnown, isMany, mayBe, show, type Text } from "../../text/text.ts";

/** What is surely true of a file at some point of the expression. */
export interface Guard {
  readonly name?: Language;
  readonly isNeverLink?: boolean;
  readonly isNeverFolder?: boolean;
}

/** A primary with its arguments, and what holds whenever it is reached. */
export interface Step {
  readonly primary: string;
  readonly values: readonly Text[];
  readonly guard: Guard;
  /** For `-exec … {} +`, whose last value is left out. */
  readonly isBatched?: boolean;
}

export interface Expression {
  readonly steps: readonly Step[];
  /** What holds when the whole expression is true. */
  readonly guard: Guard;
}

export class UnclearExpression extends Error {
  constructor(
    readonly code: "unknown-flag" | "unknown-argument",
    message: string,
  ) {
    super(message);
  }
}

export const RUNNING: readonly string[] = ["-exec", "-execdir", "-ok", "-okdir"];

const WITHOUT_VALUE =
  /^-(?:d|depth|daystart|follow|mount|xdev|noleaf|(?:no)?ignore_readdir_race|(?:no)?warn|empty|executable|readable|writable|false|true|nouser|nogroup|delete|print0?|ls|prune|quit)$/;
const WITH_VALUE =
  /^-(?:(?:max|min)depth|regextype|[acm](?:min|time)|[ac]?newer|newer[aBcm][aBcmt]|fstype|[gu]id|group|user|i?l?name|i?(?:path|wholename|regex)|inum|links|perm|samefile|size|x?type|used|context|printf|fprint0?|fls|files0-from)$/;
const BINARY = ["-o", "-or", ",", ")"];

function both(a: Guard, b: Guard): Guard {
  return {
    name: a.name && b.name ? intersection(a.name, b.name) : (a.name ?? b.name),
    isNeverLink: a.isNeverLink || b.isNeverLink,
    isNeverFolder: a.isNeverFolder || b.isNeverFolder,
  };
}

function either(a: Guard, b: Guard): Guard {
  return {
    name: a.name && b.name && union(a.name, b.name),
    isNeverLink: a.isNeverLink && b.isNeverLink,
    isNeverFolder: a.isNeverFolder && b.isNeverFolder,
  };
}

function guardOf(primary: string, value: Text | undefined): Guard {
  if (value === undefined || !isKnown(value)) return {};
  if (primary === "-name") return { name: globLanguage(value) };
  return primary === "-type" ? { isNeverLink: !value.includes("l"), isNeverFolder: !value.includes("d") } : {};
}

/** Recursive descent. Each rule takes what holds before it, and returns what holds if it is true. */
class Parser {
  readonly steps: Step[] = [];
  index = 0;
  private depth = 0;

  constructor(private readonly words: readonly Text[]) {}

  list(before: Guard): Guard {
    let guard = this.alternatives(before);
    // GNU find may reorder the sides of a comma, so either may give the result.
    while (this.take(",")) guard = either(guard, this.alternatives(before));
    return guard;
  }

  private alternatives(before: Guard): Guard {
    let guard = this.conjunction(before);
    while (this.take("-o", "-or")) guard = either(guard, this.conjunction(before));
    return guard;
  }

  private conjunction(before: Guard): Guard {
    let guard = this.factor(before);
    while (this.index < this.words.length && !BINARY.some((operator) => operator === this.words[this.index])) {
      this.take("-a", "-and");
      guard = this.factor(guard);
    }
    return guard;
  }

  private factor(before: Guard): Guard {
    let isNegated = false;
    while (this.take("!", "-not")) isNegated = true;
    const guard = this.take("(") ? this.group(before) : this.primary(before);
    return isNegated ? before : guard;
  }

  private group(before: Guard): Guard {
    if (++this.depth > LIMITS.nesting) throw new LimitExceeded("the nesting of a find expression", LIMITS.nesting);
    const guard = this.list(before);
    if (!this.take(")"))
      throw new UnclearExpression("unknown-argument", "find's expression lacks a closing parenthesis");
    this.depth--;
    return guard;
  }

  private primary(guard: Guard): Guard {
    const primary = this.next();
    if (!isKnown(primary)) throw unclear(primary);
    if (RUNNING.includes(primary)) {
      this.steps.push({ primary, guard, ...this.command(primary.startsWith("-exec")) });
      return guard;
    }
    const count = primary === "-fprintf" ? 2 : WITH_VALUE.test(primary) ? 1 : 0;
    if (count === 0 && !WITHOUT_VALUE.test(primary)) {
      throw new UnclearExpression("unknown-flag", `find ${primary} is not a known test or action`);
    }
    const values = Array.from({ length: count }, () => this.next());
    this.steps.push({ primary, values, guard });
    return both(guard, guardOf(primary, values[0]));
  }

  private command(mayBatch: boolean): { values: Text[]; isBatched: boolean } {
    const values: Text[] = [];
    for (let word = this.next(); word !== ";"; word = this.next()) {
      const last = values.at(-1);
      if (mayBatch && word === "+" && last === "{}") return { values: values.slice(0, -1), isBatched: true };
      const mayFollowMarker = mayBatch && last !== undefined && (!isKnown(last) || last.includes("{}"));
      if (mayBe(word, ";") || (mayFollowMarker && mayBe(word, "+"))) throw unclear(word);
      values.push(word);
    }
    return { values, isBatched: false };
  }

  private next(): Text {
    const word = this.words[this.index++];
    if (word === undefined) throw new UnclearExpression("unknown-argument", "find's expression ends too early");
    if (isMany(word)) throw unclear(word);
    return word;
  }

  private take(...operators: string[]): boolean {
    const isNext = operators.some((operator) => operator === this.words[this.index]);
    if (isNext) this.index++;
    return isNext;
  }
}

export function unclear(word: Text): UnclearExpression {
  return new UnclearExpression("unknown-argument", `find's argument ${show(word)} may change its expression`);
}

/** Throws `UnclearExpression` for what it cannot read. */
export function parseExpression(words: readonly Text[]): Expression {
  const parser = new Parser(words);
  const guard = words.length === 0 ? {} : parser.list({});
  if (parser.index < words.length) throw unclear(words[parser.index]);
  return { steps: parser.steps, guard };
}
