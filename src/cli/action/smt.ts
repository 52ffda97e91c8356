import type { Command } from "commander";
import { scriptFor } from "../../action/checker.ts";
import { compilePolicy } from "../../action/rules/policy.ts";
import { readProposal } from "../../action/verifier.ts";
import { printLine } from "../shared/output.ts";
import { type ActionFlags, addActionFlags, requiredProposal, settingsFrom } from "./flags.ts";

export function define(command: Command): void {
  addActionFlags(command).action(async (text: string | undefined, flags: ActionFlags) => {
    const settings = settingsFrom(flags);
    const { action, situation } = readProposal(requiredProposal(text, flags), settings);
    await printLine(scriptFor(action, compilePolicy(settings.rules, !settings.abstract), situation));
  });
}
