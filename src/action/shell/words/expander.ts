import { type HereDoc, parse, type Word } from "unbash";
import { truncate } from "../../../core/terminal.ts";
import { DECIMAL } from "../../text/numbers.ts";
import { WITHOUT_SLASH } from "../../text/path-text.ts";
import { concat, concatAll, isKnown, isMany, join, piecesOf, shaped, type Text, unknown } from "../../text/text.ts";
import { type Context, Input, needsBash, nested, originOf, unsupported } from "../context.ts";
import { forked, type Outcome, printingUnknown } from "../outcome.ts";
import { doubtful, type State } from "../state.ts";
import { DEFAULT_IFS, lookUp } from "../variables.ts";
import { evaluateArithmetic } from "./arithmetic.ts";
import { type Atom, atomsOf, checkQuotedText, type ExpansionPart, quotedAtoms } from "./atoms.ts";
import { expandBraces } from "./braces.ts";
import { Choices } from "./choices.ts";
import { type Chunk, toFields } from "./fields.ts";
import { escapeGlob } from "./globs.ts";
import { expandParameter } from "./parameter.ts";
import { merged, type Substituted, substitute } from "./substitution.ts";
import { expandTildes, type Tildes } from "./tilde.ts";

/** The name that Bash gives a process substitution. The number varies, and matters to nobody. */
export const SUBSTITUTED_PIPE = "/dev/fd/63";
export const DASH_NAME_GAP = "dash-name";
const PLAIN_WORD = /^[\w./:=,+@%^-]+$/;

/** Expands the words of one command, along one combination of the values that they may have. */
export class Expander {
  /** The last command substitution, whose status an assignment takes. */
  lastSubstitution: Substituted | undefined;
  /** The states in which an expansion may have failed. */
  readonly aborts: Outcome[] = [];

  constructor(
    public state: State,
    public context: Context,
    private readonly choices: Choices,
  ) {}

  /** The arguments that a word gives. */
  fields(word: Word): Text[] {
    this.context.session.spend(1 / 4);
    if (PLAIN_WORD.test(word.text)) return [word.text];
    // Bash expands a tilde after the `=` of any word that looks like an assignment.
    const isAssignment = /^[A-Za-z_]\w*=/.test(word.text);
    return expandBraces(atomsOf(word, this.context), this.context).flatMap((atoms) => {
      this.context.session.spend(1 / 4);
      const chunks = this.chunks(atoms, isAssignment ? "argument" : "start");
      this.context.session.spend(word.text.length / CHARACTERS_PER_STEP + (word.text.match(/[*?[]/g)?.length ?? 0));
      const { elements, isUnknown } = lookUp("IFS", this.state, this.context);
      return toFields(chunks, {
        separators: isUnknown ? unknown("$IFS") : (elements[0] ?? DEFAULT_IFS),
        expandsGlobs: this.state.expandsGlobs,
        mayStartWithDash: () => this.mayStartWithDash(word),
      });
    });
  }

  /** A word that is neither split nor globbed. */
  text(word: Word, tildes: Tildes = "start"): Text {
    return this.flatten(this.chunks(atomsOf(word, this.context), tildes));
  }

  /** A word as a shell pattern, with what was quoted escaped. */
  pattern(word: Word): Text {
    const chunks = this.chunks(atomsOf(word, this.context), "start");
    return this.flatten(
      chunks.map((chunk) =>
        chunk.kind === "quoted"
          ? { ...chunk, text: isKnown(chunk.text) ? escapeGlob(chunk.text) : unknown(word.text) }
          : chunk,
      ),
    );
  }

  /** The word in `${x:-word}`, whose unquoted text is split like the value that it replaces. */
  operand(word: Word, isQuoted: boolean): Chunk[] {
    const chunks = this.chunks(atomsOf(word, this.context, isQuoted), "start");
    // Inside double quotes, quotes and backslashes in the word follow rules of their own.
    if (isQuoted && /[\\'~]/.test(word.text)) return [{ kind: "quoted", text: unknown(word.text) }];
    if (isQuoted && chunks.length === 0) return [{ kind: "quoted", text: "" }];
    return chunks.map((chunk) => (chunk.kind === "bare" ? { ...chunk, kind: "expanded" } : chunk));
  }

  hereDocument({ body, delimiter, operator }: HereDoc): Text {
    let text: Text = body.text;
    if (!delimiter?.quoted && body.text.includes("$\\\n")) unsupported(this.context, "a continued line after $");
    if (!delimiter?.quoted && body.parts) {
      text = this.flatten(this.chunks(quotedAtoms(body.parts, this.context), "none"));
    } else if (!delimiter?.quoted) {
      checkQuotedText(body.text, this.context);
      text = body.text.replace(/\\([$`\\\n])/g, (_, escaped) => (escaped === "\n" ? "" : escaped));
    }
    if (operator === "<<" || !/^\t/m.test(body.text)) return text;
    return text === body.text ? body.text.replace(/(^|\n)\t+/g, "$1") : unknown("the here-document");
  }

  /** Evaluates an arithmetic expression as it is written, and says whether that may fail. */
  arithmetic(source: string): boolean {
    return this.evaluate(/[$`"'\\]/.test(source) ? this.asDoubleQuoted(source) : source);
  }

  /** Evaluates an arithmetic expression that is already expanded, and says whether that may fail. */
  evaluate(expression: Text): boolean {
    const { state, mayFail } = evaluateArithmetic(expression, this.state, this.context);
    this.state = state;
    return mayFail;
  }

  /** Evaluates a subscript or an offset; its value is known only if it is a plain count. */
  number(source: string): number | undefined {
    if (/^\s*(0|[1-9]\d{0,8})\s*$/.test(source)) return Number(source);
    this.arithmetic(source);
    this.mayAbort();
    return undefined;
  }

  mayAbort(): void {
    this.aborts.push({ state: doubtful(this.state), succeeded: false, jump: { kind: "abort" } });
  }

  /** Takes each side of something unknown in turn. */
  guess(): boolean {
    return this.choices.next(2) === 1;
  }

  flatten(chunks: readonly Chunk[]): Text {
    if (chunks.some((chunk) => chunk.kind !== "separator" && isMany(chunk.text))) return unknown("$@");
    const separator = this.state.variables.has("IFS") ? unknown("$IFS") : " ";
    return concatAll(chunks.map((chunk) => (chunk.kind === "separator" ? separator : chunk.text)));
  }

  /** `"$*"`. */
  joined(elements: readonly Text[]): Text {
    const isOpen = elements.some(isMany) || (elements.length > 1 && this.state.variables.has("IFS"));
    return isOpen ? unknown("$*") : join(elements, " ");
  }

  private chunks(atoms: readonly Atom[], tildes: Tildes): Chunk[] {
    this.context.session.spend(atoms.length / 4);
    return atoms.flatMap((atom, index): Chunk[] => {
      if (atom.kind === "unknown") return [{ kind: "quoted", text: unknown(atom.label) }];
      if (atom.kind === "expansion") return this.expansion(atom.part, atom.isQuoted);
      if (atom.kind === "quoted" || !atom.text.includes("~")) return [atom];
      return expandTildes(
        atom.text,
        { tildes, isFirst: index === 0, isLast: index === atoms.length - 1 },
        this.state,
        this.context,
      );
    });
  }

  private expansion(part: ExpansionPart, isQuoted: boolean): Chunk[] {
    const outer = this.context;
    outer.session.spend(1 / 4);
    this.context = nested(outer);
    const chunks =
      part.type === "SimpleExpansion" || part.type === "ParameterExpansion"
        ? expandParameter(
            part.type === "SimpleExpansion" ? { text: part.text, parameter: part.text.slice(1) } : part,
            isQuoted,
            this,
          )
        : [{ kind: isQuoted ? "quoted" : "expanded", text: this.substitution(part) } as const];
    this.context = outer;
    outer.session.spend(
      chunks.reduce((size, chunk) => size + (chunk.kind === "separator" ? 0 : weightOf(chunk.text)), 0),
    );
    return chunks;
  }

  private substitution(part: Exclude<ExpansionPart, { type: "SimpleExpansion" | "ParameterExpansion" }>): Text {
    const { state, context } = this;
    const label = truncate(part.text, 60);
    if (part.type === "ArithmeticExpansion") {
      const isOldForm = part.text.startsWith("$[");
      if (isOldForm) needsBash(context, label);
      if (this.arithmetic(isOldForm ? part.text.slice(2, -1) : part.text.slice(3, -2))) this.mayAbort();
      return shaped(DECIMAL, label);
    }
    if (part.type === "ProcessSubstitution") {
      needsBash(context, "process substitution");
      context.stdin.spoil();
      const job = nested(context, { isUnordered: true, isCaptured: false, loopDepth: 0, stdin: new Input() });
      context.session.interpreter.runScript(part.script, forked(state), job);
      if (part.operator === ">") this.state = printingUnknown(state, context);
      return SUBSTITUTED_PIPE;
    }
    if (part.text.startsWith("${")) unsupported(context, `the substitution ${label}`);
    const values = this.choices.remembered(() => substitute(part.script, label, state, context));
    const value = this.choices.canAfford(values.length)
      ? values[this.choices.next(values.length)]
      : merged(values, label);
    this.lastSubstitution = value;
    if (value.isDoubtful && values.length > 1) this.state = doubtful(state);
    return value.text;
  }

  /** The text of an arithmetic expression is expanded as if it stood in double quotes. */
  private asDoubleQuoted(source: string): Text {
    const quoted = `"${source}"`;
    const { commands, errors } = parse(quoted);
    const command = commands[0]?.command;
    const word = command?.type === "Command" ? command.name : undefined;
    const isWhole = !errors?.length && word?.text === quoted && word.parts?.length === 1 && !source.includes("\\");
    return isWhole ? this.text(word) : unknown(source);
  }

  /** A file named `--exec=…` turns a glob into a flag. On disk, one can look whether there is such a file. */
  private mayStartWithDash(site: Word): boolean {
    const { state, context } = this;
    const { surroundings, trace } = context.session;
    if (!surroundings.looksForDashNames || !surroundings.disk || !isKnown(state.cwd)) return true;
    if (surroundings.disk.namesIn(state.cwd).some((name) => name.startsWith("-"))) return true;
    const gap = { code: DASH_NAME_GAP, message: `${site.text} may match a name that starts with a dash` };
    trace.reliances.push({
      path: concat(state.cwd, "/-", shaped(WITHOUT_SLASH, "*")),
      gap,
      origin: originOf(site.text, site, state, context),
    });
    return false;
  }
}

const CHARACTERS_PER_STEP = 200;

function weightOf(text: Text): number {
  return piecesOf(text).reduce(
    (size, piece) =>
      size + (typeof piece === "string" ? piece.length : piece.language.key.length) / CHARACTERS_PER_STEP,
    1 / 20,
  );
}

/** Runs `act` once for each combination of values that the expansions in it may have. */
export function withExpansions(state: State, context: Context, act: (expander: Expander) => Outcome[]): Outcome[] {
  const outcomes: Outcome[] = [];
  const choices = new Choices();
  do {
    context.session.spend(1);
    const expander = new Expander(state, context, choices);
    outcomes.push(...act(expander), ...expander.aborts);
  } while (choices.advance());
  return outcomes;
}
