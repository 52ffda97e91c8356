import { type GlobToken, tokenizeGlob, wildcardLanguage } from "../../text/glob.ts";
import { intersection, type Language, noneOf, optional, sequence, union } from "../../text/language.ts";
import { WITHOUT_SLASH } from "../../text/path-text.ts";
import { concatAll, type Hole, many, type Piece, type Text } from "../../text/text.ts";

export function escapeGlob(text: string): string {
  return text.replace(/[\\*?[\]!^-]/g, "\\$&");
}

/**
 * The arguments that a field's wildcards may give, or undefined if it has none. Known pieces are shell patterns.
 * `mayStartWithDash` is asked only if the field starts with a wildcard.
 */
export function expandGlob(pieces: readonly Piece[], mayStartWithDash: () => boolean): Text | undefined {
  const result: Piece[] = [];
  let hasWildcard = false;
  for (const [index, piece] of pieces.entries()) {
    if (typeof piece !== "string") {
      result.push(piece);
      continue;
    }
    const components = piece.split("/");
    for (const [position, component] of components.entries()) {
      if (position > 0) result.push("/");
      const tokens = tokenizeGlob(component);
      const isEnded = position < components.length - 1 || index === pieces.length - 1;
      for (const [at, token] of tokens.entries()) {
        if (token.kind === "text") {
          result.push(token.text);
          continue;
        }
        hasWildcard = true;
        const startsName = at === 0 && (position > 0 || index === 0);
        const hidden = result.length === 0 && !mayStartWithDash() ? "./-" : "./";
        const language = startsName ? leading(token, tokens[at + 1], isEnded, hidden) : wildcardLanguage(token);
        result.push(wildcard(token, language));
      }
    }
  }
  return hasWildcard ? many(concatAll(result)) : undefined;
}

type Wildcard = Exclude<GlobToken, { kind: "text" }>;

/** A wildcard never matches the dot that starts a name. */
function leading(token: Wildcard, next: GlobToken | undefined, isEnded: boolean, hidden: string): Language {
  const visible = sequence(noneOf(hidden), WITHOUT_SLASH);
  if (token.kind === "one") return intersection(wildcardLanguage(token), visible);
  const mustMatchSomething = next ? next.kind === "text" && next.text.startsWith(".") : isEnded;
  return mustMatchSomething ? visible : optional(visible);
}

function wildcard(token: Wildcard, language: Language): Hole {
  if (token.kind === "star") return { language, label: "*", isListing: true };
  // A pattern that matches nothing stays as it is written.
  return { language: union(language, token.source.replace(/\\(.)/gs, "$1")), label: token.source, isListing: true };
}
