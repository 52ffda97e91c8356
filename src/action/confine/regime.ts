import { statSync } from "node:fs";
import { resolve } from "node:path";
import { InputError } from "../../core/errors.ts";
import { realPath } from "../paths/disk.ts";
import { defaultRules, projectRoot, projectRulesFile } from "../rules/defaults.ts";
import { readRules } from "../rules/load.ts";
import { compilePolicy, type Policy } from "../rules/policy.ts";
import type { Rules } from "../rules/rules.ts";
import { matches } from "../text/automaton.ts";
import { type Protections, projectProtections } from "./protections.ts";

/** The rules that an agent works under, with the gate's protections added to them. */
export interface Regime {
  root: string;
  /** As the user wrote them. */
  rules: Rules;
  protections: Protections;
  policy: Policy;
}

export function regimeOf(root: string, rules: Rules, protections: Protections): Regime {
  const deny = [...rules.write.deny, ...protections.patterns, ...protections.gitInternals];
  return { root, rules, protections, policy: compilePolicy({ ...rules, write: { ...rules.write, deny } }, true) };
}

/** Reads everything afresh, so that changed rules apply at once. `start` is where the user or the host started. */
export function loadRegime(start: string, givenRules?: string): Regime {
  const folder = realPath(resolve(start));
  const root = projectRoot(folder);
  const file = givenRules ?? projectRulesFile(root);
  // Opening a pipe would wait for ever.
  if (file !== undefined && statSync(file, { throwIfNoEntry: false })?.isFIFO())
    throw new InputError("is a pipe, not a file", { file });
  const rules = file === undefined ? defaultRules(root) : readRules(file);
  return regimeOf(root, rules, projectProtections(folder, root, givenRules));
}

/** Whether the lists let a resolved path be written. */
export function isWritable(path: string, { restrictions }: Policy): boolean {
  return !restrictions.some(({ kinds, forbidden }) => kinds.includes("write") && matches(forbidden, path));
}
