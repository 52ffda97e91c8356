import type { Command } from "commander";
import { readText } from "../../core/input/text.ts";
import { packageFile } from "../../core/package.ts";
import { printLine } from "../shared/output.ts";

export function define(command: Command): void {
  command.action(() => printLine(readText(packageFile("schema", "rules.schema.json")).trimEnd()));
}
