import { containing, noneOf } from "../../text/language.ts";
import { mayBe, piecesOf, type Text } from "../../text/text.ts";
import { collectEffects, type ScriptEffects, Unreadable } from "./script-effects.ts";

// Stand-ins for unknown parts of a script, from Unicode's private use area.
const NUMBER = "\ue000";
const WORD = "\ue001";
const STAND_IN = /[\ue000\ue001]/;
const WORD_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+- ";
const NOT_NUMBER = containing(noneOf("-0123456789"));
const NOT_WORD = containing(noneOf(WORD_CHARACTERS));

const SEPARATORS = /[ \t\n\r\v\f;]*/y;
const BLANKS = /[ \t]*/y;
const LINE_ADDRESS = /\$|[+~][ \t]*[\d\ue000]+|[\d\ue000]+(?:[ \t]*~[ \t]*[\d\ue000]+)?/y;
const END_OF_COMMAND = /[ \t]*(?:$|[;\n]|(?=[}#]))/y;
const LABEL = /[ \t]*(?![ \t])[^\s;}#\\\ue000\ue001]*(?=$|[ \t\n;}])/y;
const REST_OF_LINE = /[^\n]*/y;
const BRACKET_START = /\^?\]?/y;
const BRACKET_CLASS = /\[:\w+:\]/y;

/** Follows the grammar of GNU sed, and gives up wherever it would report an error. */
class Scanner {
  private index = 0;

  constructor(
    private readonly script: string,
    private readonly effects: ScriptEffects,
  ) {}

  scan(): void {
    for (this.take(SEPARATORS); this.index < this.script.length; this.take(SEPARATORS)) {
      if (this.address() && this.take(/[ \t]*,[ \t]*/y) !== undefined) this.address();
      this.take(/[ \t]*(?:![ \t]*)?/y);
      const letter = this.next();
      // An empty variable leaves `,5p`, which every sed refuses before it goes further.
      if (letter === ",") return;
      this.command(letter);
    }
  }

  private address(): boolean {
    if (this.take(LINE_ADDRESS) !== undefined) return true;
    const opening = this.take(/[/\\]/y);
    if (opening === undefined) return false;
    this.delimited(opening === "/" ? opening : this.delimiter(), true);
    this.take(/[ \tIM]*/y);
    return true;
  }

  private command(letter: string): void {
    if (letter === "{") return;
    if (letter === "#") this.take(REST_OF_LINE);
    else if ("aic".includes(letter)) this.text();
    else if (":btTv".includes(letter)) this.expect(LABEL);
    else if ("rR".includes(letter)) this.effects.reads.push(this.fileName());
    else if ("wW".includes(letter)) this.effects.writes.push(this.fileName());
    else if (letter === "s") this.substitution();
    else if (letter === "e") this.effects.commands.push(this.shellCommand());
    else {
      if (letter === "y") this.twoParts(false);
      else if ("lqQ".includes(letter)) this.take(/[ \t]*\d*/y);
      else if (!"}=dDFgGhHnNpPxz".includes(letter)) throw this.unexpected();
      this.expect(END_OF_COMMAND);
    }
  }

  private substitution(): void {
    this.twoParts(true);
    this.take(/[gpiImM\d \t]*/y);
    if (this.take(/e/y)) throw new Unreadable("runs a command with s///e");
    if (this.take(/w/y)) this.effects.writes.push(this.fileName());
    else this.expect(END_OF_COMMAND);
  }

  private twoParts(startsWithRegex: boolean): void {
    const delimiter = this.delimiter();
    this.delimited(delimiter, startsWithRegex);
    this.delimited(delimiter, false);
  }

  private delimiter(): string {
    const delimiter = this.next();
    const mayBeHidden = WORD_CHARACTERS.includes(delimiter) && STAND_IN.test(this.script);
    if (mayBeHidden || delimiter > "~" || "\n\\[]".includes(delimiter)) throw this.unexpected();
    return delimiter;
  }

  private delimited(delimiter: string, isRegex: boolean): void {
    for (let character = this.next(); character !== delimiter; character = this.next()) {
      if (character === "\n") throw this.unexpected();
      if (character === "\\") this.escaped();
      else if (character === "[" && isRegex) this.bracket();
    }
  }

  /** Within brackets the delimiter and the backslash are ordinary. */
  private bracket(): void {
    this.take(BRACKET_START);
    while (this.take(/\]/y) === undefined) {
      if (this.take(BRACKET_CLASS) !== undefined) continue;
      if (this.take(/\[[.:=]|[\n\ue000\ue001]/y) !== undefined) throw this.unexpected();
      this.next();
    }
  }

  /** The text of a, i and c runs to the first newline that no backslash quotes. */
  private text(): void {
    this.take(BLANKS);
    const start = this.index;
    // The character after the opening backslash is taken as it is, even another backslash.
    if (this.take(/\\/y) !== undefined && this.index < this.script.length) this.escaped();
    while (this.index < this.script.length && this.script[this.index] !== "\n") {
      if (this.next() === "\\" && this.index < this.script.length) this.escaped();
    }
    // An empty unknown part would turn the backslash after it into the opening one.
    if (/^[\ue000\ue001][\ue000\ue001 \t]*\\/.test(this.script.slice(start, this.index))) throw this.unexpected();
  }

  private escaped(): void {
    if (STAND_IN.test(this.next())) throw this.unexpected();
  }

  /** With no text, e runs the line that it has read. */
  private shellCommand(): string {
    this.take(BLANKS);
    const command = this.take(REST_OF_LINE) ?? "";
    if (!/^[^\\\ue000\ue001]+$/.test(command)) throw new Unreadable("runs a command that is computed");
    return command;
  }

  private fileName(): string {
    this.take(BLANKS);
    const name = this.take(REST_OF_LINE) ?? "";
    if (STAND_IN.test(name)) throw new Unreadable("names a file that is not known");
    return name;
  }

  private next(): string {
    if (this.index >= this.script.length) throw new Unreadable("ends too early");
    return this.script[this.index++];
  }

  private take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.index;
    const match = pattern.exec(this.script)?.[0];
    this.index += match?.length ?? 0;
    return match;
  }

  private expect(pattern: RegExp): void {
    if (this.take(pattern) === undefined) throw this.unexpected();
  }

  private unexpected(): Unreadable {
    return new Unreadable(`is not understood near character ${this.index}`);
  }
}

/** The script with a stand-in for each unknown part, if none of them can hold sed's punctuation. */
function withStandIns(script: Text): string | undefined {
  let result = "";
  for (const piece of piecesOf(script)) {
    if (typeof piece === "string") result += piece;
    else if (!mayBe({ pieces: [piece] }, NOT_NUMBER)) result += NUMBER;
    else if (!mayBe({ pieces: [piece] }, NOT_WORD)) result += WORD;
    else return undefined;
  }
  return result;
}

export function scanSedScript(script: Text): ScriptEffects {
  return collectEffects((effects) => {
    const source = withStandIns(script);
    if (source === undefined) throw new Unreadable("has an unknown part, which may hold any command");
    new Scanner(source, effects).scan();
  });
}
