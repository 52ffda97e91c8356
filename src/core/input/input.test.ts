import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { scratchFile } from "../../testing/scratch.ts";
import { parseJson } from "./json.ts";
import { readJsonLines } from "./json-lines.ts";
import { readText } from "./text.ts";
import { parseYaml } from "./yaml.ts";

const spellings = {
  "a byte-order mark": (text) => `\uFEFF${text}`,
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  CR: (text) => text.replaceAll("\n", "\r"),
  "UTF-16": (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  "big-endian UTF-16": (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
};

async function linesOf(content) {
  const lines = [];
  for await (const line of readJsonLines(scratchFile("a.jsonl", content))) lines.push(line);
  return lines;
}

describe.each(Object.entries(spellings))("a file saved with %s", (_, respell) => {
  const clean = '{"a":"é"}\n\n{"b":2}\n';

  it("reads as clean text", () => {
    expect(readText(scratchFile("a", respell(clean)))).toBe(clean);
  });

  it("reads as clean JSON Lines", async () => {
    expect(await linesOf(respell(clean))).toEqual([
      { line: 1, record: { a: "é" } },
      { line: 3, record: { b: 2 } },
    ]);
  });
});

it("refuses a file past the limit, and names a missing one", () => {
  expect(() => readText(scratchFile("big", "x".repeat(2000)), 1024)).toThrow(/big: larger than the limit of 1 KiB/);
  expect(() => readText("/no/such/file")).toThrow("/no/such/file: no such file");
});

it("goes on after a bad line", async () => {
  expect(await linesOf("{oops\n[1]\n{}")).toEqual([
    { line: 1, error: expect.stringContaining("not valid JSON") },
    { line: 2, error: "expected a JSON object" },
    { line: 3, record: {} },
  ]);
});

it("names the line of a JSON fault", () => {
  fc.assert(
    fc.property(fc.integer({ min: 0, max: 30 }), fc.constantFrom("NaN", "'a'", "1 2", "{]"), (before, fault) => {
      const text = `[\n${"true,\n".repeat(before)}${fault},\n3]`;
      expect(() => parseJson(text, { file: "f" })).toThrow(`f, line ${before + 2}: not valid JSON`);
    }),
  );
});

it("names the line and cause of a YAML fault", () => {
  const schema = z.strictObject({ version: z.literal(1), write: z.strictObject({ allow: z.array(z.string()) }) });
  const parse = (text) => () => parseYaml(text, schema, "r.yaml");
  expect(parse("version: 1\nwrite:\n  alow: []")).toThrow('r.yaml, line 3: unknown key "write.alow"');
  expect(parse("version: 1\nwrite:\n  allow:\n  - a\n  - 3")).toThrow("line 5: write.allow[1]: expected string");
  expect(parse("version: 1")).toThrow('"write" is missing');
  expect(parse("version: 1\nversion: 1")).toThrow("line 2: not valid YAML");
});
