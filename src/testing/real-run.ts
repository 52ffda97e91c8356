import { spawnSync } from "node:child_process";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import type { Effect } from "../action/effects.ts";
import { mayBe } from "../action/text/text.ts";

export const SANDBOX_ENVIRONMENT = { PATH: "/usr/bin:/bin", LC_ALL: "C" };

/** A fingerprint of each entry below a folder. */
function snapshot(folder: string, into = new Map<string, string>()): Map<string, string> {
  for (const name of readdirSync(folder)) {
    const path = join(folder, name);
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) into.set(path, `link ${readlinkSync(path)}`);
    else if (stats.isFile()) into.set(path, `file ${stats.mode} ${stats.mtimeMs} ${readFileSync(path, "latin1")}`);
    else into.set(path, `other ${stats.mode}`);
    if (stats.isDirectory()) snapshot(path, into);
  }
  return into;
}

/** Runs a command in real Bash, with no network and only `root` writable, and returns the paths that changed. */
export function changesFromRunning(command: string, root: string, cwd: string, timeout = 60_000): string[] {
  const before = snapshot(root);
  const sandbox = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind", root, root, "--chdir", cwd];
  const { stdout, stderr } = spawnSync(
    "bwrap",
    [...sandbox, "--unshare-all", "--die-with-parent", "bash", "-c", `echo started\n${command}`],
    {
      env: SANDBOX_ENVIRONMENT,
      encoding: "utf8",
      stdio: ["ignore", "pipe", "pipe"],
      timeout,
    },
  );
  if (!stdout?.startsWith("started")) throw new Error(`bubblewrap did not start Bash: ${stderr}`);
  const after = snapshot(root);
  return [...new Set([...before.keys(), ...after.keys()])].filter((path) => before.get(path) !== after.get(path));
}

/** The changed paths that no derived write or delete covers. */
export function unforeseen(changed: readonly string[], effects: readonly Effect[]): string[] {
  const changing = effects.filter(({ kind }) => kind === "write" || kind === "delete");
  return changed.filter((path) => !changing.some(({ target }) => mayBe(target, path)));
}
