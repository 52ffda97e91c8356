import fc from "fast-check";
import { afterAll, expect, it } from "vitest";
import { Prover } from "../prover/prover.ts";
import { smtString } from "../prover/s-expression.ts";
import { smtRegex } from "../prover/smt.ts";
import { Z3 } from "../prover/z3.ts";
import { matches, sample } from "./automaton.ts";
import { complement, intersection, literal, noneOf, oneOf, sequence, star, union } from "./language.ts";

const text = fc.string({ unit: fc.constantFrom("a", "/", ".", "\\", '"', "é"), maxLength: 4 });
const { language } = fc.letrec((tie) => ({
  language: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text.map(literal), text.map(oneOf), text.map(noneOf)),
    tie("language").map(star),
    tie("language").map(complement),
    fc
      .tuple(fc.constantFrom(sequence, union, intersection), tie("language"), tie("language"))
      .map(([join, a, b]) => join(a, b)),
  ),
}));

const z3 = new Z3();
afterAll(() => z3.close());

it("agrees with Z3 on membership and on emptiness", () => {
  const isSatisfiable = (...lines) => {
    const { result } = new Prover(z3, 60_000, true).solve(lines);
    expect(result).not.toBe("undecided");
    return result === "sat";
  };
  fc.assert(
    fc.property(language, language, text, (a, b, candidate) => {
      expect(matches(a, candidate)).toBe(isSatisfiable(`(assert (str.in_re ${smtString(candidate)} ${smtRegex(a)}))`));
      const shared = sample(a, b);
      expect(shared !== undefined).toBe(
        isSatisfiable("(declare-const s String)", `(assert (str.in_re s (re.inter ${smtRegex(a)} ${smtRegex(b)})))`),
      );
      if (shared !== undefined) expect([matches(a, shared), matches(b, shared)]).toEqual([true, true]);
    }),
    { numRuns: 60 },
  );
});
