import { describe, expect, test } from "vitest";
import { below } from "../../text/path-text.ts";
import { concat, INTEGER, many, shaped, show, unknown } from "../../text/text.ts";
import { parse } from "./program.ts";

const FLAGS = "a|all v|verbose o|output= color=? colony i=? exclude=:filter";
const read = (words, grammar = {}) => parse({ flags: FLAGS, ...grammar }, words);

function summary(line, grammar) {
  const { flags, operands, unknownFlags } = read(line.split(" "), grammar);
  const given = flags.map(({ name, given }) => (given === undefined ? name : `${name}=${show(given)}`));
  return [given, operands, unknownFlags].map((part) => part.join(" ")).join(" | ");
}

describe("a command line", () => {
  test.each([
    ["-av x", "a v | x | "],
    ["-vofile x", "v o=file | x | "],
    ["-o -a x", "o=-a | x | "],
    ["-o -- -a", "o=-- a |  | "],
    ["--output=a=b --output c", "o=a=b o=c |  | "],
    ["--out x --verb", "o=x v |  | "],
    ["--color x --color=never", "color color=never | x | "],
    ["-i x -ia", "i i=a | x | "],
    ["x -a - -- -v", "a | x - -v | "],
    ["--colo --all=1 -aqv", "a |  | --colo --all=1 -q"],
  ])("%s", (line, expected) => expect(summary(line)).toBe(expected));

  test("of a wrapper ends its flags at the first operand", () => {
    expect(summary("-a x -v", { stopsAtOperand: true })).toBe("a | x -v | ");
  });

  test("has no abbreviations where the table is partial", () => {
    expect(summary("--out=x", { isPartial: true })).toBe(" |  | --out");
  });
});

describe("an unknown argument", () => {
  const anything = unknown("$x");
  const files = many(below("src"));

  test.each([
    ["an operand", [anything]],
    ["the rest of a bundle", [concat("-a", anything)]],
    ["the rest of a name", [concat("--out", anything)]],
    ["an attached value that may be empty", [concat("-o", anything), "next"]],
    ["many values", ["-o", files]],
  ])("raises doubt as %s", (_, words) => expect(read(words).doubt).toBeDefined());

  test.each([
    ["a value", ["-o", anything, concat("--output=", anything)]],
    ["an operand after --", ["--", many(anything)]],
    ["operands that cannot start with a dash", [files]],
    ["something that no flag can be", [concat(shaped(INTEGER, "$n"), "p")]],
    ["many filters", [many(concat("--exclude=", anything))]],
  ])("raises none as %s", (_, words) => expect(read(words).isClear).toBe(true));

  test("may turn the flags after it into operands", () => {
    expect(read(["first", anything, "-o", "value"]).unclear).toEqual(["first", anything, "-o", "value"]);
  });
});
