import { overlaps } from "../../text/automaton.ts";
import { containing, oneOf } from "../../text/language.ts";
import { concat, isMany, many, piecesOf, show, splitKnown, type Text, unknown } from "../../text/text.ts";

/** An argument with each marker, such as `{}`, replaced by a value. */
export function substitute(word: Text, marker: string, value: Text): Text {
  const markerPart = containing(oneOf(marker));
  const mayHideMarker = piecesOf(word).some(
    (piece) => typeof piece !== "string" && overlaps(piece.language, markerPart),
  );
  const parts = splitKnown(word, marker).flatMap((part, index) => (index === 0 ? [part] : [value, part]));
  const result = mayHideMarker ? unknown(show(word)) : concat(...parts);
  return isMany(word) ? many(result) : result;
}
