import { LIMITS, LimitExceeded } from "../../limits.ts";
import { type Context, needsBash, unsupported } from "../context.ts";
import { type Atom, mergeBare } from "./atoms.ts";

const SEQUENCE = /^(?:([-+]?\d+)\.\.([-+]?\d+)|([a-z])\.\.([a-z])|([A-Z])\.\.([A-Z]))(?:\.\.([-+]?\d+))?$/;
const TOKENS_PER_STEP = 20;

/** The words that brace expansion makes of one. */
export function expandBraces(atoms: Atom[], context: Context): Atom[][] {
  if (!atoms.some((atom) => atom.kind === "bare" && atom.text.includes("{"))) return [atoms];
  const tokens = atoms.flatMap((atom) =>
    atom.kind === "bare"
      ? atom.text
          .split(/([{},])/)
          .filter(Boolean)
          .map(bare)
      : atom,
  );
  const words = expand(tokens, context, 0).map(mergeBare);
  if (
    words.length === 1 &&
    words[0].length === atoms.length &&
    words[0].every((atom, index) => isSameAtom(atom, atoms[index]))
  ) {
    return [atoms];
  }
  needsBash(context, "brace expansion");
  // Braces are expanded as text, so `$a{b,c}` names the variables ab and ac.
  if (words.some((word) => word.some((atom, index) => formsExpansion(atom, word[index + 1])))) {
    unsupported(context, "a brace expansion that builds a variable's name");
  }
  return words;
}

function isSameAtom(a: Atom, b: Atom): boolean {
  return a === b || (a.kind === "bare" && b.kind === "bare" && a.text === b.text);
}

function formsExpansion(atom: Atom, next: Atom | undefined): boolean {
  if (atom.kind === "bare") return atom.text.includes("$");
  const isOpenEnded = atom.kind === "expansion" && !atom.isQuoted && atom.part.type === "SimpleExpansion";
  return isOpenEnded && next?.kind === "bare" && /^\w/.test(next.text);
}

function bare(text: string): Atom {
  return { kind: "bare", text };
}

function isToken(atom: Atom | undefined, text: string): boolean {
  return atom?.kind === "bare" && atom.text === text;
}

function expand(tokens: readonly Atom[], context: Context, depth: number): Atom[][] {
  if (depth > LIMITS.nesting) throw new LimitExceeded("the nesting of braces", LIMITS.nesting);
  for (let open = 0; open < tokens.length; open++) {
    if (!isToken(tokens[open], "{")) continue;
    context.session.spend(tokens.length / TOKENS_PER_STEP);
    const group = groupAt(tokens, open);
    if (!group) continue;
    const choices =
      group.items.length > 1
        ? group.items.flatMap((item) => expand(item, context, depth + 1))
        : sequenceOf(group.items[0], context);
    if (!choices) {
      // Bash looks past the brace of a group with no comma: `{a},b}` is two words.
      if (closesAgain(tokens, group.close)) unsupported(context, "a brace expansion with unbalanced braces");
      continue;
    }
    const tails = expand(tokens.slice(group.close + 1), context, depth + 1);
    checkCount(choices.length * tails.length);
    context.session.spend((choices.length * tails.length * tokens.length) / TOKENS_PER_STEP);
    const head = tokens.slice(0, open);
    return choices.flatMap((choice) => tails.map((tail) => [...head, ...choice, ...tail]));
  }
  return [[...tokens]];
}

/** Whether a comma or range follows, and then a closing brace with no partner. */
function closesAgain(tokens: readonly Atom[], close: number): boolean {
  const rest = groupAt([bare("{"), ...tokens.slice(close + 1)], 0);
  return (
    rest !== undefined &&
    (rest.items.length > 1 || rest.items[0].some((atom) => atom.kind === "bare" && atom.text.includes("..")))
  );
}

function groupAt(tokens: readonly Atom[], open: number): { items: Atom[][]; close: number } | undefined {
  const items: Atom[][] = [[]];
  let level = 0;
  for (let index = open + 1; index < tokens.length; index++) {
    const token = tokens[index];
    if (isToken(token, "}") && level-- === 0) return { items, close: index };
    if (isToken(token, "{")) level++;
    if (isToken(token, ",") && level === 0) items.push([]);
    else items[items.length - 1].push(token);
  }
  return undefined;
}

function sequenceOf(item: readonly Atom[], context: Context): Atom[][] | undefined {
  const [only] = item;
  const match = item.length === 1 && only.kind === "bare" ? SEQUENCE.exec(only.text) : null;
  if (!match) {
    if (item.some((atom) => atom.kind === "bare" && atom.text.includes("..")))
      unsupported(context, "this form of {a..b}");
    return undefined;
  }
  const [from, to] = match.slice(1, 7).filter((end) => end !== undefined);
  const isNumeric = match[1] !== undefined;
  const [first, last] = [from, to].map((end) => (isNumeric ? Number(end) : end.charCodeAt(0)));
  if (![first, last].every(Number.isSafeInteger))
    throw new LimitExceeded("a number in braces", Number.MAX_SAFE_INTEGER);
  const stride = Math.abs(Number(match[7] ?? 1)) || 1;
  const count = Math.floor(Math.abs(last - first) / stride) + 1;
  checkCount(count);
  const width = /^-?0\d/.test(from) || /^-?0\d/.test(to) ? Math.max(from.length, to.length) : 0;
  return Array.from({ length: count }, (_, index) => {
    const value = first + Math.sign(last - first) * stride * index;
    return [bare(isNumeric ? padded(value, width) : String.fromCharCode(value))];
  });
}

function padded(value: number, width: number): string {
  return value < 0 ? `-${String(-value).padStart(width - 1, "0")}` : String(value).padStart(width, "0");
}

function checkCount(count: number): void {
  if (count > LIMITS.braceWords)
    throw new LimitExceeded("the number of words from a brace expansion", LIMITS.braceWords);
}
