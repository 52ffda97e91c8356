import { type SpawnSyncOptions, spawnSync } from "node:child_process";
import { packageFile } from "../core/package.ts";

export const CLI: string = packageFile("dist", "cli.js");

export interface CliResult {
  status: number | null;
  stdout: string;
  stderr: string;
}

/** Runs the built command line. */
export function assayer(args: string[], options: SpawnSyncOptions = {}): CliResult {
  return spawnSync(process.execPath, [CLI, ...args], { maxBuffer: 2 ** 28, ...options, encoding: "utf8" });
}
