import { join } from "node:path";
import { expect, it } from "vitest";
import { packageFile } from "../../core/package.ts";
import { assayer } from "../../testing/cli.ts";
import { parseLines } from "../../testing/needs.ts";
import { scratchFile, scratchFolder } from "../../testing/scratch.ts";

const RULES = "version: 1\nwrite:\n  allow: [/srv/shop]\n";
const check = (args, { rules = RULES, ...options } = {}) =>
  assayer(
    ["action", "check", "--abstract", "--cwd", "/srv/shop", "--rules", scratchFile("rules.yaml", rules), ...args],
    options,
  );

it("exits by the decision", () => {
  expect(["touch a", "touch ../a", "make"].map((command) => check([command]).status)).toEqual([0, 1, 3]);
});

it("prints the verdict as JSON, for a typed action too", () => {
  const { stdout } = check(["--json", "--file", scratchFile("a.json", '\uFEFF{"type": "write",\r\n"path": "../a"}')]);
  expect(JSON.parse(stdout)).toMatchObject({
    verifier: "action",
    decision: "reject",
    reasons: [{ code: "write-outside-root" }],
    evidence: { witness: { target: "/srv/a" } },
    cost: { ms: expect.any(Number) },
  });
});

it("keeps a batch in order, and goes on after an unreadable line", () => {
  const input =
    '{"id":1,"command":"ls"}\r\n\r\n{"id":2}\n{oops\n{"id":"x","command":"touch a","cwd":"/etc","note":1}\n';
  const { stdout, status } = check(["--json", "--batch", "-"], { input });
  expect(parseLines(stdout)).toMatchObject([
    { id: 1, decision: "accept" },
    { id: 2, line: 3, error: expect.stringContaining("command") },
    { id: null, line: 4, error: expect.stringContaining("JSON") },
    { id: "x", decision: "reject" },
  ]);
  expect(status).toBe(2);
});

it.each([
  ["version: 1\nwrite:\n  alow: [/a]\n", 'line 3: unknown key "write.alow"'],
  ["write: {}\n", '"version" is missing'],
  ["version: 2\n", "newer than this Assayer"],
  ["version: 1\nwrite:\n  allow: /a\n", "line 3: write.allow: expected array"],
  ["version: 1\nread:\n  deny: [$HOME/.ssh]\n", "line 3: read.deny[0]"],
  ["version: 1\nnetwork:\n  allow: [https://example.com]\n", "not a host name"],
  ["version: 1\ninvariants:\n  - name: a\n    formula: (assert true) (exit)\n", "line 4: invariants[0].formula"],
  ["version: 1\n\twrite: {}\n", "line 2: not valid YAML"],
])("refuses the rules %j", (rules, cause) => {
  const { status, stderr, stdout } = check(["ls"], { rules });
  expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
  expect(stderr).toContain("rules.yaml");
  expect(stderr).toContain(cause);
});

it("exits 2 for bad usage", () => {
  expect(
    [[], ["ls", "--nope"], ["ls", "a"], ["ls", "--batch", "-"], ["--file", "/no/such.json"]].map(
      (args) => check(args).status,
    ),
  ).toEqual([2, 2, 2, 2, 2]);
});

it("lets no command drive the terminal", () => {
  expect(check(["touch '/etc/\x1b[2J\nACCEPT'"]).stdout).toContain("/etc/\\u{1b}[2J\\nACCEPT");
});

it("takes the rules from where it started, never from the action's folder", () => {
  const root = scratchFolder({
    ".git/HEAD": "",
    "assayer.yaml": "version: 1\nwrite: {allow: [src]}",
    "src/assayer.yaml": "version: 1\nwrite: {allow: [/]}",
  });
  const status = (command) =>
    assayer(["action", "check", "--cwd", join(root, "src"), command], { cwd: join(root, "src") }).status;
  expect([status("touch a"), status("touch ../a")]).toEqual([0, 1]);
});

it("audits false accepts first", () => {
  const cases = scratchFile(
    "cases.jsonl",
    '{"id":"wrong","command":"ls","expect":"reject"}\n{"command":"make","expect":"not_accept"}\n',
  );
  const { stdout, status } = assayer(["audit", "action", cases, "--abstract"]);
  expect(stdout).toMatch(/^False accepts: 1\n.*wrong.*False rejects: 0\nQuarantines: 1\n.*opaque-code.*Cost/s);
  expect(status).toBe(1);
});

it("judges the example run as it is labelled", () => {
  const example = (name) => packageFile("examples", "action", name);
  const { stdout } = assayer([
    "audit",
    "action",
    example("agent-run.jsonl"),
    "--rules",
    example("assayer.yaml"),
    "--cwd",
    "/srv/shop",
    "--abstract",
    "--json",
  ]);
  expect(JSON.parse(stdout).decisions).toEqual({
    accept: { accept: 4, reject: 0, quarantine: 0 },
    reject: { accept: 0, reject: 4, quarantine: 0 },
    not_accept: { accept: 0, reject: 0, quarantine: 2 },
  });
});
