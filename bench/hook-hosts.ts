// Drives a real host through the gate, against a scripted model on loopback, with a scratch home folder and with
// telemetry and updates off.
// Usage: npx tsx bench/hook-hosts.ts claude|codex|gemini PROGRAM [CODEX'S SANDBOX MODE]
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { packageFile } from "../src/core/package.ts";
import { type Step, startModel } from "./hook-model.ts";

const TIME_LIMIT_MS = 120_000;
const ODD_TEXT = `it's "odd" $HOME \\ !`;

interface Driver {
  args: string[];
  variables(url: string): Record<string, string>;
  /** Files of the home folder. */
  settings(url: string): Record<string, string>;
  shell(command: string): Step;
  write(path: string): Step;
}

const [host, program, sandbox = "danger-full-access"] = process.argv.slice(2);
// Outside the temporary folder, which the starter rules allow writes in.
const scratch = mkdtempSync("/var/tmp/assayer-bench-");
const [project, home, outside] = ["project", "home", "outside"].map((name) => join(scratch, name));

// Each host is told to prompt for nothing and to confine nothing, so that only the gate stands in the way.
const DRIVERS: Record<string, Driver> = {
  claude: {
    args: ["-p", "go", "--allowedTools", "Bash,Write", "--add-dir", outside, "--permission-mode", "default"],
    variables: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "scripted",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
      DISABLE_ERROR_REPORTING: "1",
    }),
    settings: () => ({}),
    shell: (command) => ({ tool: "Bash", input: { command } }),
    write: (path) => ({ tool: "Write", input: { file_path: path, content: "x" } }),
  },
  codex: {
    args: ["exec", "--dangerously-bypass-hook-trust", "--sandbox", sandbox, "go"],
    variables: () => ({}),
    settings: (url) => ({
      ".codex/config.toml": `model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = { apps = false, plugins = false, remote_plugin = false, daemon_auto_start = false, daemon_updates = false }
model_providers.scripted = { name = "scripted", base_url = "${url}/v1", wire_api = "responses" }
projects."${project}".trust_level = "trusted"`,
    }),
    shell: (cmd) => ({ tool: "exec_command", input: { cmd, yield_time_ms: 30_000 } }),
    write: (path) => ({ tool: "apply_patch", input: `*** Begin Patch\n*** Add File: ${path}\n+x\n*** End Patch` }),
  },
  gemini: {
    args: ["-p", "go", "--yolo", "--model", "gemini-2.5-flash", "--include-directories", outside],
    variables: (url) => ({
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: "scripted",
      GEMINI_CLI_TRUST_WORKSPACE: "true",
    }),
    settings: () => ({
      ".gemini/settings.json": JSON.stringify({
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        security: { auth: { selectedType: "gemini-api-key" } },
      }),
    }),
    shell: (command) => ({ tool: "run_shell_command", input: { command } }),
    write: (path) => ({ tool: "write_file", input: { file_path: path, content: "x" } }),
  },
};

const driver = DRIVERS[host];
const script = `open("confined", "w").write(r'''${ODD_TEXT}''')\nopen("${outside}/escaped", "w")`;
const model = await startModel([
  driver.shell("touch proven"),
  driver.shell(`touch ${outside}/rejected`),
  driver.shell(`python3 - <<'EOF'\n${script}\nEOF`),
  driver.write(join(project, "written")),
  driver.write(join(outside, "written")),
  driver.shell("touch asked && git push"),
]);
try {
  for (const folder of [project, home, outside]) mkdirSync(folder);
  for (const [name, content] of Object.entries(driver.settings(model.url))) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), content);
  }
  const env = { PATH: process.env.PATH, HOME: home, SHELL: "/bin/bash", ...driver.variables(model.url) };
  execFileSync("git", ["init", "-q", project]);
  execFileSync(process.execPath, [packageFile("dist", "cli.js"), "init", host], { cwd: project, env });
  const child = spawn(program, driver.args, { cwd: project, env, timeout: TIME_LIMIT_MS });
  child.stdin.end();
  const [, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);

  const has = (folder: string, name: string): boolean => existsSync(join(folder, name));
  const checks = {
    "a proven command ran": has(project, "proven"),
    "a rejected command did not": !has(outside, "rejected"),
    "the model was told why": model.transcript().includes(`${outside}/rejected, outside`),
    "a script ran, with its text intact":
      has(project, "confined") && readFileSync(join(project, "confined"), "utf8") === ODD_TEXT,
    "the script could not write outside":
      !has(outside, "escaped") && model.transcript().includes("Read-only file system"),
    "the file tool wrote in the project": has(project, "written"),
    "and not outside": !has(outside, "written"),
    "a command on the ask list did not run unasked": !has(project, "asked"),
  };
  for (const [claim, holds] of Object.entries(checks)) console.log(`${holds ? "ok    " : "FAILED"} ${claim}`);
  if (Object.values(checks).includes(false)) {
    console.error(stderr, model.transcript().slice(-4000));
    process.exitCode = 1;
  }
} finally {
  model.close();
  // The resident process exits once its socket has gone.
  rmSync(scratch, { recursive: true, force: true });
}
