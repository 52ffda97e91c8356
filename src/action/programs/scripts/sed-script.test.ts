import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { systemProgram } from "../../../testing/needs.ts";
import { concat, INTEGER, shaped, unknown } from "../../text/text.ts";
import { scanSedScript } from "./sed-script.ts";

const NONE = { reads: [], writes: [], commands: [] };
const number = shaped(INTEGER, "$n");

describe("a sed script", () => {
  test.each([
    "10,20p;$d",
    "s/w out/e/g",
    "s|a/b|w c|2;y/we/ew/",
    "/begin/,/end/{/x/!d}",
    "0~4p; 3,+2d; 5,~4p",
    "s/[/]w x/y/",
    "s/[][:space:]/]/w/",
    String.raw`\,a/w b,Ip`,
    "1i w is only text; e too",
    "$a\\\nfirst\\\nw still text",
    ":top;N;$!btop;s/\\n/ /g",
    "p # w comment",
  ])("only prints: %s", (script) => expect(scanSedScript(script)).toEqual(NONE));

  test.each([
    ["w out; p", ["out; p"]],
    ["s/a/b/gw  log}", ["log}"]],
    ["/x/{W one\n};$w two", ["one", "two"]],
    [":a;w out", ["out"]],
    ["b end w out", ["out"]],
    ["a text\nw out", ["out"]],
    ["a two backslashes\\\\\nw out", ["out"]],
    ["a\\\\\nw out", ["out"]],
    ["# comment\\\nw out", ["out"]],
    ["s/[\\]/x/w out", ["out"]],
    ["s/a/[/w out]/", ["out]/"]],
  ])("writes: %s", (script, writes) => expect(scanSedScript(script)).toEqual({ ...NONE, writes }));

  test("reads with r and R", () => expect(scanSedScript("1r head\n$R tail").reads).toEqual(["head", "tail"]));

  test("runs the text of e", () => expect(scanSedScript("1e date; ls").commands).toEqual(["date; ls"]));

  test.each(["e da\\te", "1e", "s/a/b/e", "s/a/b/ pe", "s/a/b", "k", "b a#;w out", "b a\\;w out"])(
    "cannot be checked: %s",
    (script) => expect(scanSedScript(script).problem).toBeDefined(),
  );

  test("may have numbers that are not known, in addresses and text", () => {
    expect(scanSedScript(concat(number, ",+5p;s/v=.*/v=", number, "/;", number, "a line ", number))).toEqual(NONE);
  });

  test.each([
    ["any text", concat("s/a/", unknown("$x"), "/")],
    ["a delimiter", concat("s", number, "a", number, "b", number)],
    ["what the delimiter may be", concat("s1a1", number, "w out1")],
    ["a file's name", concat("w out", number)],
    ["what a backslash quotes", concat("s/a/\\", number, "/w out/")],
  ])("cannot be checked when an unknown part is %s", (_, script) =>
    expect(scanSedScript(script).problem).toBeDefined(),
  );
});

const sed = systemProgram("sed");

test.skipIf(!sed)("no script that seems only to print is refused by sed's own sandbox", () => {
  const noise = fc
    .array(fc.constantFrom(..."/[]^\\;{}# \n,:.=ax".split(""), "[:alpha:]", "\\\n", ";w f", "\nw f", "/w f", ";e"), {
      maxLength: 4,
    })
    .map((parts) => parts.join(""));
  const template = fc.constantFrom(
    "s/_/_/_",
    "/_/p_",
    "y/_/_/",
    "a_",
    "i\\_",
    "c _",
    ":_",
    "b_",
    "#_",
    "\\,_,d",
    "q_",
    "{_}",
  );
  const command = fc
    .tuple(template, noise, noise, noise)
    .map(([shape, ...fillers]) => shape.replace(/_/g, () => fillers.pop() ?? ""));
  const hiding = fc
    .array(command, { minLength: 1, maxLength: 2 })
    .filter((parts) => /[we]/.test(parts.join("")))
    .filter((parts) => JSON.stringify(scanSedScript(parts.join("\n"))) === JSON.stringify(NONE));
  fc.assert(
    fc.property(hiding, (parts) => {
      const args = ["--sandbox", "-n", ...parts.flatMap((part) => ["-e", part])];
      const { stderr } = spawnSync(sed, args, { input: "", encoding: "utf8", env: { LC_ALL: "C" } });
      expect(stderr).not.toContain("sandbox");
    }),
    { numRuns: 100 },
  );
});
