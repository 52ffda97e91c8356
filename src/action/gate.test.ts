import { expect, it, onTestFinished } from "vitest";
import { PROJECT, verdictOf } from "../testing/action.ts";
import { ActionRefused, actionToSmt, defineSecurityInvariant, openGate, verifyAction } from "./index.ts";

function gateWith(rules = {}) {
  const gate = openGate({
    rules: { version: 1, write: { allow: [PROJECT] }, ...rules },
    cwd: PROJECT,
    abstract: true,
    timeoutMs: 60_000,
  });
  onTestFinished(() => gate.close());
  return gate;
}

it("verifies synchronously, and is true only for an accept", () => {
  const gate = gateWith();
  const actions = [{ payload: { cmd: "touch a" } }, "touch /etc/a", "python3 a.py", {}, null];
  expect(actions.map((action) => gate.verifyAction(action))).toEqual([true, false, false, false, false]);
});

it("performs only what it accepts", () => {
  const performed = [];
  const run = gateWith().guard((action) => performed.push(action));
  run("ls");
  expect(() => run("rm /etc/hosts")).toThrow(ActionRefused);
  expect(() => run("make")).toThrow("quarantine");
  expect(performed).toEqual(["ls"]);
});

it("applies invariants defined after opening", () => {
  const gate = gateWith();
  expect(() => gate.defineSecurityInvariant("bad", "", "(assert true) (exit)")).toThrow("the invariant bad");
  const invariant = defineSecurityInvariant("no-tac", "", '(not (is-exec-op "tac"))');
  expect([verifyAction("cat a"), verifyAction("tac a"), gate.verifyAction("tac a")]).toEqual([true, false, false]);
  expect(actionToSmt({ payload: { cmd: "touch x" } }, [invariant])).toMatch(
    /project\/x.*is-exec-op "tac".*\(check-sat\)$/s,
  );
});

const rules = {
  read: { deny: ["/srv/keys"] },
  network: { allow: ["Example.com", "*.example.org"] },
  tools: { save: { write: ["path"] }, rename: { move: ["from", "to"] }, run: { command: ["line"] } },
};

it.each([
  [{ type: "write", path: "src/a.ts", content: "rm -rf /" }, "accept"],
  [{ type: "write", path: "$HOME/*" }, "accept"],
  [{ type: "write", path: "../project-old/a" }, "reject"],
  [{ type: "write", path: "~/a" }, "quarantine"],
  [{ type: "edit", path: "/etc/hosts" }, "reject"],
  [{ type: "delete", path: "/tmp/a" }, "accept"],
  [{ type: "delete", path: ".." }, "reject"],
  [{ type: "read", path: "../../keys/a" }, "reject"],
  [{ type: "http", url: "https://EXAMPLE.com.:8443/a" }, "accept"],
  [{ type: "http", url: "https://a.b.example.org" }, "accept"],
  [{ type: "http", url: "https://example.com@evil.test/" }, "reject"],
  [{ type: "http", url: "https://notexample.com" }, "reject"],
  [{ type: "http", url: "https://example.com\\@evil.test/" }, "quarantine"],
  [{ type: "http", url: "file:///srv/keys/a" }, "quarantine"],
  [{ type: "tool", name: "save", arguments: { path: ["a", "b"] } }, "accept"],
  [{ type: "tool", name: "save", arguments: { path: ["a", "/etc/b"] } }, "reject"],
  [{ type: "tool", name: "save", arguments: {} }, "quarantine"],
  [{ type: "tool", name: "rename", arguments: { from: "/etc/a", to: "a" } }, "reject"],
  [{ type: "tool", name: "run", arguments: { line: "touch /etc/a" } }, "reject"],
  [{ type: "tool", name: "constructor" }, "quarantine"],
])("judges %j: %s", (action, decision) => {
  expect(verdictOf(action, { rules }).decision).toBe(decision);
});

it.each([
  ["pytest -q tests", "accept"],
  ["timeout 5 npm test > out.log", "accept"],
  ["python3 scripts/a.py -v", "accept"],
  ["npm test --prefix /etc", "quarantine"],
  ["npm install", "quarantine"],
  ["python3 scripts/../../a.py", "quarantine"],
  ['python3 "scripts/$X.py"', "quarantine"],
  ["./pytest", "quarantine"],
  ["PATH=. pytest", "quarantine"],
  ["pytest; make", "quarantine"],
  ["pytest > /etc/log", "reject"],
])("with trust, %s: %s", (command, decision) => {
  const verdict = verdictOf(command, { rules: { trust: ["pytest", "npm test", "python3 scripts/*.py *"] } });
  expect(verdict.decision).toBe(decision);
  if (decision === "accept") expect(verdict.assumptions).toContainEqual(expect.stringMatching(/^trusted:/));
});
