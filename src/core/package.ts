import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

let root: string | undefined;

/** A file that ships with Assayer, found the same way from the source and from the build. */
export function packageFile(...parts: string[]): string {
  if (root === undefined) {
    root = dirname(fileURLToPath(import.meta.url));
    while (!existsSync(join(root, "package.json")) && root !== dirname(root)) root = dirname(root);
  }
  return join(root, ...parts);
}

/** The built form of the source file `NAME.worker.ts`. */
export function workerFile(name: string): string {
  return packageFile("dist", "workers", `${name}.js`);
}

export function packageVersion(): string {
  return JSON.parse(readFileSync(packageFile("package.json"), "utf8")).version;
}
