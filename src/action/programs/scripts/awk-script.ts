import { complement } from "../../text/language.ts";
import { INTEGER, isKnown, mayBe, piecesOf, type Text } from "../../text/text.ts";
import { endsOperand, type Token, tokenize } from "./awk-tokens.ts";
import { collectEffects, type ScriptEffects, Unreadable } from "./script-effects.ts";

/** A program with none of these can only print, however it is cut into tokens. */
const MAY_HAVE_EFFECTS = /[>|@]|system|getline|ARG[CV]|SYMTAB|extension/;
/** Through these a program chooses its own input files, or loads code. */
const UNTRACEABLE = ["@", "ARGV", "ARGC", "SYMTAB", "extension", "|&"];
const STATEMENT_ENDS = [";", "}", "\n"];
const NOT_INTEGER = complement(INTEGER);

/** Every value that the command line gives a variable; none if they are not all known. */
type Presets = (name: string) => readonly string[];

class Scanner {
  constructor(
    private readonly tokens: readonly Token[],
    private readonly effects: ScriptEffects,
    private readonly presets: Presets,
  ) {}

  scan(): void {
    let print: Token | undefined;
    let getline: Token | undefined;
    for (const [index, token] of this.tokens.entries()) {
      const { text, depth } = token;
      if (UNTRACEABLE.includes(text)) throw new Unreadable(`uses ${text}`);
      if (this.endsStatement(index) && depth <= (print?.depth ?? 0)) print = undefined;
      if (getline && (depth < getline.depth || (depth === getline.depth && this.endsStatement(index)))) {
        getline = undefined;
      }
      if (text === "print" || text === "printf") print = token;
      else if (text === "getline") getline ??= token;
      else if (text === "system") this.effects.commands.push(this.argumentOf(index));
      else if (text === "|") this.effects.commands.push(this.pipedCommand(index));
      else if (text === ">>" || (text === ">" && depth === print?.depth)) {
        this.effects.writes.push(...this.files(index + 1, STATEMENT_ENDS));
      } else if (text === "<" && getline)
        this.effects.reads.push(...this.files(index + 1, [...STATEMENT_ENDS, ")", ">"]));
    }
  }

  private endsStatement(index: number): boolean {
    const { text } = this.tokens[index];
    if (text !== "\n") return text === ";" || text === "}" || text === "{";
    return index > 0 && endsOperand(this.tokens[index - 1]);
  }

  private argumentOf(index: number): string {
    if (this.tokens[index + 1]?.text !== "(") throw new Unreadable("runs a command that is computed");
    return this.literal(index + 2, [")"], "runs a command");
  }

  private pipedCommand(index: number): string {
    if (this.tokens[index + 1]?.text !== "getline") return this.literal(index + 1, STATEMENT_ENDS, "runs a command");
    const before = this.tokens[index - 2]?.text ?? "";
    if (!["(", "{", ";"].includes(before)) throw new Unreadable("runs a command that is computed");
    return this.literal(index - 1, ["|"], "runs a command");
  }

  private files(index: number, followers: readonly string[]): readonly string[] {
    const preset = this.presetAt(index);
    const names = preset.length > 0 ? preset : [this.literal(index, followers, "uses a file name")];
    const socket = names.find((name) => name.startsWith("/inet"));
    if (socket) throw new Unreadable(`opens the network file ${socket}`);
    return names;
  }

  /** The values of a variable that the program uses only as a whole target, and so never changes. */
  private presetAt(index: number): readonly string[] {
    const { tokens } = this;
    const name = tokens[index]?.text ?? "";
    // Awk's own variables, which it changes unasked, are in capitals.
    if (!/^[a-z]/.test(name)) return [];
    const isTarget = (at: number): boolean =>
      [">", ">>"].includes(tokens[at - 1]?.text) && STATEMENT_ENDS.includes(tokens[at + 1]?.text);
    const preset = this.presets(name);
    return preset.length > 0 && tokens.every(({ text }, at) => text !== name || isTarget(at)) ? preset : [];
  }

  /** A string constant that nothing is joined to. */
  private literal(index: number, followers: readonly string[], use: string): string {
    const token = this.tokens[index];
    const isWhole = token?.kind === "string" && followers.includes(this.tokens[index + 1]?.text ?? "");
    if (!isWhole || token.text.includes("\\")) throw new Unreadable(`${use} that is computed`);
    return token.text.slice(1, -1);
  }
}

function withNumbers(script: Text): string {
  const parts = piecesOf(script).map((piece) => {
    if (typeof piece === "string") return piece;
    if (mayBe({ pieces: [piece] }, NOT_INTEGER)) throw new Unreadable("has an unknown part, which may hold any code");
    return "0";
  });
  return parts.join("");
}

export function scanAwkScript(script: Text, presets: Presets = () => []): ScriptEffects {
  return collectEffects((effects) => {
    const source = withNumbers(script);
    if (!MAY_HAVE_EFFECTS.test(source)) return;
    const found: ScriptEffects = isKnown(script) ? effects : { reads: [], writes: [], commands: [] };
    new Scanner(tokenize(source), found, presets).scan();
    const hasEffects = found.reads.length + found.writes.length + found.commands.length > 0;
    if (hasEffects && !isKnown(script)) throw new Unreadable("has an unknown part, and uses files or commands");
    if (found.commands.length > 0 && source.includes("ENVIRON"))
      throw new Unreadable("may change a command's variables");
  });
}
