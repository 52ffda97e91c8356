import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { systemProgram } from "../../../testing/needs.ts";
import { scratchFolder } from "../../../testing/scratch.ts";
import { concat, INTEGER, shaped, unknown } from "../../text/text.ts";
import { scanAwkScript } from "./awk-script.ts";

const NONE = { reads: [], writes: [], commands: [] };

describe("an awk program", () => {
  test.each([
    "$3 > 100 { print $1 }",
    "NR >= 5 && NR <= 9 || /a|b/",
    '{ print ($1 > $2 ? "a > b" : "a | b") }',
    "{ if ($1 > max) max = $1 } END { print max / NR }",
    "{ print $1\n big = $2 > 3 }",
    "{ print (a + b) / 2; c = d > 1 } # system",
    '/system/ { getline; print "getline < x" }',
    "{ print seen[$1 > 0] }",
  ])("only prints: %s", (script) => expect(scanAwkScript(script)).toEqual(NONE));

  test.each([
    ['{ print > "out" }', { writes: ["out"] }],
    ['{ printf("%s", $1) >> "log"; }', { writes: ["log"] }],
    ['{ print $1,\n $2 > "out" }', { writes: ["out"] }],
    ['{ x = a / 2; print > "out"; y = b / 2 }', { writes: ["out"] }],
    ['/"/ { print > "out" } /"/', { writes: ["out"] }],
    ['BEGIN { while ((getline line < "list") > 0) n++ }', { reads: ["list"] }],
    ['{ print | "sort -u" }', { commands: ["sort -u"] }],
    ['BEGIN { system("ls"); "date" | getline now }', { commands: ["ls", "date"] }],
  ])("has effects: %s", (script, effects) => expect(scanAwkScript(script)).toEqual({ ...NONE, ...effects }));

  test.each([
    "{ print > $1 }",
    '{ print > "out/" $1 }',
    String.raw`{ print > "\057etc/x" }`,
    '{ system("rm " $1) }',
    '{ "ls " dir "/x" | getline }',
    '{ getline x < "a" "b" }',
    'BEGIN { print > "/inet/tcp/0/example.com/80" }',
    'BEGIN { ARGV[1] = "other" } 1',
    'BEGIN { f = "sys" "tem"; @f("ls") }',
    '@load "filefuncs"',
    'BEGIN { ENVIRON["PATH"] = "."; system("ls") }',
    '{ if (a) /"/; print > "out" } # "',
    '{ n = length /2; print > "out"; m = 1/ 2 }',
    '/[/]"/ { print > "out" } # "',
    '{ print 1 /="/ > "out" } # "',
    'BEGIN { x = 1e1system("ls") }',
  ])("cannot be checked: %s", (script) => expect(scanAwkScript(script).problem).toBeDefined());

  test("may hold an unknown number, and nothing else unknown", () => {
    expect(scanAwkScript(concat("NR > ", shaped(INTEGER, "$n")))).toEqual(NONE);
    expect(scanAwkScript(concat("NR == ", unknown("$n"))).problem).toBeDefined();
  });
});

describe.each(["gawk", "mawk"])("%s", (name) => {
  const awk = systemProgram(name);

  test.skipIf(!awk)("writes no file when a program seems only to print", () => {
    const cwd = scratchFolder();
    const term = fc.constantFrom(
      ...["a", "1", "$1", "(a)", "b[1]", "a++", "length", '"/"', '"#"', '/"/', "/#/", "/[/]/", "/[]/]/", "/\\//"],
      ...["/ 2", "/=2", ",\n", "\\\n", "\n", "&&\n", "?1:\n", "#", '"', "/", ";", "(", ")", "in b", "-", "!"],
    );
    const terms = fc.array(term, { maxLength: 3 }).map((parts) => parts.join(" "));
    const hiding = fc
      .tuple(fc.constantFrom("", "if (1) ", "x = 1 "), terms, fc.constantFrom(";", "\n"), terms, terms)
      .map(([start, a, end, b, c]) => `BEGIN { ${start}${a}${end} print ${b} > "out"; ${c}\n}`)
      .filter((script) => JSON.stringify(scanAwkScript(script)) === JSON.stringify(NONE));
    fc.assert(
      fc.property(hiding, (script) => {
        spawnSync(awk, [script], { cwd, input: "" });
        expect(readdirSync(cwd)).toEqual([]);
      }),
      { numRuns: 60, endOnFailure: true },
    );
  });
});
