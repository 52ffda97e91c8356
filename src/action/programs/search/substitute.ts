import { overlaps } from "../../text/automaton.ts";
import { containing, oneOf } from "../../text/language.ts";
import { concat, isMany, many, mayBe, piecesOf, show, splitKnown, type Text, unknown } from "../../text/text.ts";

/** An argument with each marker, such as `{}`, replaced by a value. */
export function substitute(word: Text, marker: string, value: Text): Text {
  const markerPart = containing(oneOf(marker));
  const mayHideMarker = piecesOf(word).some(
    (piece) => typeof piece !== "string" && overlaps(piece.language, markerPart),
  );
  const between = splitKnown(word, marker);
  // An unknown part that is empty may join two halves of a marker.
  const mayJoinMarker = between.some((part) => mayBe(part, containing(marker)));
  const parts = between.flatMap((part, index) => (index === 0 ? [part] : [value, part]));
  const result = mayHideMarker || mayJoinMarker ? unknown(show(word)) : concat(...parts);
  return isMany(word) ? many(result) : result;
}
