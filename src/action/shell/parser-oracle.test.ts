import sh from "mvdan-sh";
import { forEachChild, parse } from "unbash";
import { expect, it } from "vitest";
import { Random } from "../../numeric/random.ts";
import { ShellGrammar } from "../../testing/shell-grammar.ts";

function ourCommands(node, names = []) {
  if (node.type === "Command" && node.name && !/^(export|local)$/.test(node.name.text)) names.push(node.name.text);
  forEachChild(node, (child) => ourCommands(child, names));
  return names;
}

function oracleCommands(script) {
  const names = [];
  sh.syntax.Walk(sh.syntax.NewParser().Parse(script, "script"), (node) => {
    if (node && sh.syntax.NodeType(node) === "CallExpr" && node.Args.length > 0) names.push(node.Args[0].Lit());
    return true;
  });
  return names;
}

it("the parser finds the same commands as an independent one", () => {
  for (let index = 0; index < 60; index++) {
    const script = new ShellGrammar(new Random(process.env.SEED ?? 1, "parser", index)).script();
    expect(ourCommands(parse(script)).sort(), script).toEqual(oracleCommands(script).sort());
  }
});
