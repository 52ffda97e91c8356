import { tmpdir } from "node:os";
import { SECRETS } from "./defaults.ts";
import { escapePattern } from "./path-pattern.ts";

const ASKED = {
  git: ["push", "pull", "fetch"],
  npm: ["install", "i", "ci", "add", "update", "publish"],
  pnpm: ["install", "i", "add", "update"],
  yarn: ["install", "add"],
  bun: ["install", "add"],
  "pip*": ["install"],
  "python* -m pip": ["install"],
  uv: ["add", "sync", "pip install"],
  poetry: ["add", "install"],
  conda: ["install"],
  cargo: ["add", "install"],
  go: ["get", "install"],
  gem: ["install"],
  bundle: ["install"],
  "apt*": ["install"],
  brew: ["install"],
};

function items(entries: readonly string[], margin: string): string {
  const scalar = (entry: string): string => (/^[\w~/.][\w~/.* -]*$/.test(entry) ? entry : JSON.stringify(entry));
  return entries.map((entry) => `${margin}- ${scalar(entry)}`).join("\n");
}

/** The rules that `init` writes: the defaults, and a list of what to ask about. */
export function starterRules(hostFolders: readonly string[] = []): string {
  const temporary = tmpdir().startsWith("/tmp/") ? [] : [escapePattern(tmpdir())];
  const asked = Object.entries(ASKED).flatMap(([program, verbs]) => verbs.map((verb) => `${program} ${verb}`));
  return `# What a coding agent may do here. Check a change with: assayer rules lint assayer.yaml
version: 1

# Folders or globs, relative to this file. Deny wins.
write:
  allow:
${items([...new Set([".", "/tmp", ...temporary, ...hostFolders])], "    ")}
  deny: []

# A bare name, such as .env, matches in any folder.
read:
  deny:
${items(
  SECRETS.map((secret) => `~/${secret}`),
  "    ",
)}

# Host names, such as example.com or "*.example.com".
network:
  allow: []

# These commands go to you. Once you approve one, it runs unconfined.
ask:
${items(asked, "  ")}

# These commands run unconfined, with no proof and no prompt.
trust: []
`;
}
