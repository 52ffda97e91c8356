import type { Word, WordPart } from "unbash";
import { truncate } from "../../../core/terminal.ts";
import { type Context, needsBash, unsupported } from "../context.ts";

export type ExpansionPart = Extract<
  WordPart,
  {
    type: "SimpleExpansion" | "ParameterExpansion" | "CommandExpansion" | "ArithmeticExpansion" | "ProcessSubstitution";
  }
>;

/** A word with its quoting worked out. */
export type Atom =
  /** Unquoted, so braces, tildes and wildcards act. */
  | { kind: "bare"; text: string }
  | { kind: "quoted"; text: string }
  | { kind: "expansion"; part: ExpansionPart; isQuoted: boolean }
  | { kind: "unknown"; label: string };

/** Syntax that the parser should have given a node of its own. Were it left as text, a command could hide in it. */
const OVERLOOKED = /`|\$[({[\w@*#?!$-]|[<>]\(/;

export function atomsOf(word: Word, context: Context, isQuoted = false): Atom[] {
  const parts = word.parts ?? [{ type: "Literal", text: word.text, value: word.value, pos: 0, end: 0 }];
  const atoms = mergeBare(parts.flatMap((part) => partAtoms(part, context, isQuoted)));
  const isMisread = atoms.some(
    (atom) => atom.kind === "bare" && (OVERLOOKED.test(atom.text) || /["'\\]/.test(atom.text)),
  );
  // Bash joins continued lines before it looks for `$`, and the parser after.
  if (isMisread || word.text.includes("$\\\n")) {
    unsupported(context, `the word ${truncate(word.text, 60)}`);
  }
  return atoms;
}

/** Text in which only `$`, backticks and backslashes act: double quotes, or the body of a here-document. */
export function quotedAtoms(parts: readonly WordPart[], context: Context): Atom[] {
  return parts.flatMap((part) => partAtoms(part, context, true));
}

/** Quarantines quoted text that still holds a substitution. */
export function checkQuotedText(source: string, context: Context): void {
  if (!/[`$]/.test(source)) return;
  const active = source.replace(/\\([\s\S])/g, (_, escaped) => (escaped === "\n" ? "" : " "));
  if (/`|\$[({[\w]/.test(active)) unsupported(context, `the text ${truncate(source, 60)}`);
}

function partAtoms(part: WordPart, context: Context, isQuoted: boolean): Atom[] {
  switch (part.type) {
    case "Literal":
      if (!isQuoted) return unescaped(part.text);
      checkQuotedText(part.text, context);
      return [{ kind: "quoted", text: part.value }];
    case "SingleQuoted":
      if (isQuoted) checkQuotedText(part.text, context);
      return [{ kind: "quoted", text: isQuoted ? part.text : part.value }];
    case "AnsiCQuoted":
      needsBash(context, "$'…'");
      // Inside "${…}", Bash may decode it and then expand the result.
      if (isQuoted) unsupported(context, `${truncate(part.text, 60)} inside double quotes`);
      // Escapes past ASCII give bytes or characters, depending on the locale.
      if (/\\([uUc]|x[89a-fA-F{]|[2-7][0-7]{2})/.test(part.text)) return [{ kind: "unknown", label: part.text }];
      return [{ kind: "quoted", text: part.value.split("\0")[0] }];
    case "LocaleString":
    case "DoubleQuoted": {
      if (part.type === "LocaleString") needsBash(context, '$"…"');
      const atoms = quotedAtoms(part.parts, context);
      return atoms.length > 0 ? atoms : [{ kind: "quoted", text: "" }];
    }
    case "Glob":
      return part.parts
        ? enclosed("[]", part.parts, context, isQuoted)
        : [{ kind: isQuoted ? "quoted" : "bare", text: part.text }];
    case "BraceExpansion":
      return part.parts
        ? enclosed("{}", part.parts, context, isQuoted)
        : partAtoms({ ...part, type: "Literal", value: part.text }, context, isQuoted);
    case "SimpleExpansion":
    case "ParameterExpansion":
    case "CommandExpansion":
    case "ArithmeticExpansion":
    case "ProcessSubstitution":
      return [{ kind: "expansion", part, isQuoted }];
    default:
      unsupported(context, `the ${part.type} ${truncate(part.text, 60)}`);
      return [{ kind: "unknown", label: part.text }];
  }
}

function enclosed([open, close]: string, parts: readonly WordPart[], context: Context, isQuoted: boolean): Atom[] {
  const kind = isQuoted ? "quoted" : "bare";
  return [{ kind, text: open }, ...parts.flatMap((part) => partAtoms(part, context, isQuoted)), { kind, text: close }];
}

function unescaped(source: string): Atom[] {
  if (!source.includes("\\")) return source === "" ? [] : [{ kind: "bare", text: source }];
  return source.split(/\\([\s\S])/).flatMap((text, index): Atom[] => {
    if (index % 2 === 1) return text === "\n" ? [] : [{ kind: "quoted", text }];
    return text === "" ? [] : [{ kind: "bare", text }];
  });
}

export function mergeBare(atoms: readonly Atom[]): Atom[] {
  const merged: Atom[] = [];
  for (const atom of atoms) {
    const last = merged.at(-1);
    if (atom.kind === "bare" && last?.kind === "bare")
      merged[merged.length - 1] = { kind: "bare", text: last.text + atom.text };
    else merged.push(atom);
  }
  return merged;
}
