import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { validate } from "../../core/input/schema.ts";
import { readYaml } from "../../core/input/yaml.ts";
import { defaultRules, projectRoot, projectRulesFile } from "./defaults.ts";
import type { Rules } from "./rules.ts";
import { rulesSchema } from "./schema.ts";

/** Reads a rules file. Its relative patterns start from `base`, by default its own folder. */
export function readRules(file: string, base: string = dirname(resolve(file))): Rules {
  return readYaml(file, rulesSchema({ base, home: homedir() }));
}

/** Checks rules given as an object in the file's shape. */
export function parseRules(value: unknown, base: string): Rules {
  return validate(rulesSchema({ base, home: homedir() }), value, { file: "the rules" });
}

/** The given file, else the `assayer.yaml` of the project that `start` is in, else the defaults. */
export function loadRules(file: string | undefined, start: string): Rules {
  if (file !== undefined) return readRules(file);
  const root = projectRoot(start);
  const own = projectRulesFile(root);
  return own ? readRules(own) : defaultRules(root);
}
