import { existsSync, readdirSync } from "node:fs";
import { basename } from "node:path";
import { defineConfig } from "tsdown";

const libraries = ["action", "design", "lab", "clearance"]
  .map((name) => [name, `src/${name}/index.ts`])
  .filter(([, file]) => existsSync(file));

const workers = readdirSync("src", { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".worker.ts"))
  .map((file) => [`workers/${basename(file, ".worker.ts")}`, `src/${file}`]);

export default defineConfig({
  entry: { cli: "src/cli/main.ts", index: "src/index.ts", ...Object.fromEntries([...libraries, ...workers]) },
  outputOptions: { chunkFileNames: "chunks/[name]-[hash].js" },
  target: "node20",
  fixedExtension: false,
  dts: false,
  // The other build steps keep their output in dist too.
  clean: ["dist/*.js", "dist/chunks", "dist/workers"],
  logLevel: "warn",
});
