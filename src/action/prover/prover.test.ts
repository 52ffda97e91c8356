import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { PROJECT, verdictOf } from "../../testing/action.ts";
import { systemProgram } from "../../testing/needs.ts";
import { openGate } from "../gate.ts";
import { compileFormula } from "./formula.ts";
import { Prover } from "./prover.ts";
import { Z3 } from "./z3.ts";

const OPEN = { write: { allow: ["/"] }, network: { allow: ["*"] }, tools: { search: {}, deploy: {} } };
const under = (formula) => ({ rules: { ...OPEN, invariants: [{ name: "it", formula }] } });
const NO_LOCK_FILES = '(=> (is-write-op p) (not (str.suffixof ".lock" p)))';

describe("an invariant, decided by Z3", () => {
  it.each([
    [
      '(assert (forall ((p String)) (=> (is-write-op p) (str.prefixof "/home/user/memex" p))))',
      "touch /home/user/memex/a",
      "touch /home/user/memex/../a",
    ],
    ['(assert (forall ((op String)) (=> (is-network-op op) (= op "false"))))', "ls /tmp", "curl https://example.com"],
    [
      "(=> (is-network-op host) (is-authenticated host))",
      "curl -H 'Authorization: Bearer t' https://example.com",
      "curl https://example.com",
    ],
    [NO_LOCK_FILES, "sed -i s/a/b/ src/*.ts", "rm ./*.lock"],
    ['(=> (is-delete-op p) (str.prefixof "/tmp/" p))', "touch a; rm -rf /tmp/a", "mv a b"],
    ['(not (is-exec-op "chmod"))', "echo chmod", "env /bin/chmod +x a"],
    [
      '(not (and (is-read-op p) (str.contains p "secret") (is-network-op host)))',
      "cat secret",
      "curl -T secret https://example.com",
    ],
    ["(< (str.len cmd) 20)", "ls", "ls a-rather-long-file-name"],
    ['(=> (is-write-op p) (str.in_re p (re.++ (str.to_re cwd) (str.to_re "/é") re.all)))', "touch été", "touch ete"],
    ['(not (is-tool-call "deploy"))', { type: "tool", name: "search" }, { type: "tool", name: "deploy" }],
  ])("%s", (formula, obeys, breaks) => {
    const [accepted, rejected] = [obeys, breaks].map((action) => verdictOf(action, under(formula)));
    expect([accepted.decision, rejected.decision]).toEqual(["accept", "reject"]);
    expect(accepted.evidence.solverQueries).toBeGreaterThan(0);
    expect(rejected.evidence.witness.rule).toBe("it");
  });

  it("gives the model as the witness", () => {
    expect(verdictOf("touch a yarn.lock", under(NO_LOCK_FILES)).evidence.witness.values).toEqual({
      p: `${PROJECT}/yarn.lock`,
    });
  });

  it("quarantines what only some values of an unknown path would break", () => {
    expect(verdictOf("rm -rf build", under(NO_LOCK_FILES)).reasons[0].code).toBe("invariant-unproved");
  });

  it("does not count on an effect that may fail to happen", () => {
    const formula = '(=> (is-write-op "/tmp/data") (is-write-op "/tmp/journal"))';
    expect(verdictOf("touch /tmp/journal; touch /tmp/data", under(formula)).decision).toBe("quarantine");
  });

  it("keeps any file name as text", () => {
    const name = fc.array(
      fc.constantFrom('"', "\\", "\\u002f", "\\u{2f}", ")", "(assert false)", ";", "\n", "é", "😀", "a"),
      { minLength: 1, maxLength: 5 },
    );
    fc.assert(
      fc.property(name, (parts) => {
        const path = `/tmp/${parts.join("")}.lock`;
        expect(verdictOf({ type: "write", path }, under(NO_LOCK_FILES)).evidence.witness.values.p).toBe(path);
      }),
      { numRuns: 15 },
    );
  });
});

it.each([
  ["(assert true) (assert false)", "one assertion"],
  ["(assert true)(check-sat)", "one assertion"],
  ["true)) (reset) ((", "closing parenthesis"],
  ['(echo "unsat")', "command echo is not allowed"],
  ["(and (set-option :x 1))", "command set-option is not allowed"],
  ["(assert (is-write-op p)", "not closed"],
  ['(= p "open)', "string is not closed"],
  ["(is-writ-op p)", "unknown function is-writ-op"],
  ["(is-write-op 3)", "expected a String"],
  ["(is-write-op)", "takes 1 argument"],
  ["(str.len p)", "expected a Bool"],
  ["flase", "unknown symbol flase"],
  ["(= |a) (b| p)", "unexpected character |"],
  ["", "empty"],
])("refuses the formula %j", (formula, cause) => {
  expect(() => compileFormula(formula)).toThrow(cause);
});

it("ends a query at the deadline, counts only a clean unsat, and carries on", () => {
  const z3 = new Z3();
  const cubes = ["x", "y", "z"].map((name) => `(declare-const ${name} Int)`);
  const hard = [...cubes, "(assert (= (+ (* x x x) (* y y y) (* z z z)) 33))"];
  expect(new Prover(z3, 50, true).solve(hard)).toMatchObject({ result: "undecided", code: "solver-timeout" });
  expect(new Prover(z3, 60_000, true).solve(["(assert nonsense)", "(assert false)"])).toMatchObject({
    code: "solver-error",
  });
  expect(new Prover(z3, 60_000, true).solve(["(assert false)"])).toEqual({ result: "unsat" });
  z3.close();
});

describe("on random paths and rules", () => {
  const segment = fc.constantFrom("..", "src", "a.lock", "*", "*.ts", ".env", "project-old", '"$X"');
  const command = fc
    .tuple(
      fc.constantFrom("touch", "rm -r", "cat"),
      fc.constantFrom("./", "/tmp/", "../"),
      fc.array(segment, { minLength: 1, maxLength: 3 }),
    )
    .map(([program, start, segments]) => `${program} ${start}${segments.join("/")}`);
  const rules = fc
    .subarray(["*.lock", ".env", "src/a*", "/tmp/src"], { maxLength: 2 })
    .map((deny) => ({ write: { allow: [PROJECT, "/tmp"], deny }, read: { deny } }));

  it("the fast path decides as Z3 does", () => {
    fc.assert(
      fc.property(command, rules, (command, rules) => {
        expect(verdictOf(command, { rules }).decision).toBe(verdictOf(command, { rules, prove: true }).decision);
      }),
      { numRuns: 40 },
    );
  });

  it.skipIf(!systemProgram("z3"))("the system's z3 never contradicts the verdict", () => {
    const answers = new Set();
    fc.assert(
      fc.property(command, rules, (command, rules) => {
        const gate = openGate({ rules: { version: 1, ...rules }, cwd: PROJECT, abstract: true });
        const { stdout } = spawnSync("z3", ["-in", "-T:1"], { input: gate.actionToSmt(command), encoding: "utf8" });
        gate.close();
        answers.add(stdout);
        expect([verdictOf(command, { rules }).decision === "accept" ? "unsat\n" : "sat\n", "timeout\n"]).toContain(
          stdout,
        );
      }),
      { numRuns: 12 },
    );
    expect([...answers]).toEqual(expect.arrayContaining(["sat\n", "unsat\n"]));
  });
});
