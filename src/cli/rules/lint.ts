import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import type { Command } from "commander";
import { lintRules } from "../../action/rules/lint.ts";
import { Reasoner } from "../../action/rules/reasoner.ts";
import { rulesSchema } from "../../action/rules/schema.ts";
import { displayName, MEBIBYTE, readText } from "../../core/input/text.ts";
import { lineFinder, parseYaml } from "../../core/input/yaml.ts";
import { jsonLine, printable } from "../../core/terminal.ts";
import { EXIT_STATUS } from "../shared/exit-status.ts";
import { printLine } from "../shared/output.ts";

const ELSEWHERE = { base: "/some/other/project", home: "/some/other/home" };

export function define(command: Command): void {
  command
    .argument("<file>", "a rules file")
    .option("--json", "print one JSON problem a line")
    .action(async (file: string, { json }: { json?: boolean }) => {
      const name = displayName(file);
      const text = readText(file, MEBIBYTE);
      const [rules, moved] = [{ base: dirname(resolve(file)), home: homedir() }, ELSEWHERE].map((anchors) =>
        parseYaml(text, rulesSchema(anchors), name),
      );
      const lineOf = lineFinder(text);
      const problems = lintRules(rules, moved, new Reasoner()).map(({ code, path, message }) => ({
        line: lineOf(path),
        code,
        message,
      }));
      process.exitCode = problems.length > 0 ? EXIT_STATUS.reject : EXIT_STATUS.accept;
      for (const problem of problems.sort((a, b) => a.line - b.line)) {
        const { line, code, message } = problem;
        await printLine(json ? jsonLine(problem) : printable(`${name}:${line}: ${message} [${code}]`));
      }
      if (problems.length === 0 && !json) await printLine(printable(`${name}: no problems found`));
    });
}
