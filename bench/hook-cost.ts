// The CPU time of a whole hook call, beside a peer's hook for Claude Code in the same run. Linux only.
// Usage: npx tsx bench/hook-cost.ts [--rounds N] -- PEER COMMAND…
// For example: -- node PATH/cc-safety-net/dist/bin/cc-safety-net.js hook --claude-code
// The commands below are only judged, never run. Assayer's figures include the resident process's share.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { starterRules } from "../src/action/rules/starter.ts";
import { packageFile } from "../src/core/package.ts";
import { formatTable } from "../src/core/terminal.ts";

const MS_PER_TICK = 10;
const INVARIANT = `invariants:
  - name: no-lockfile-edits
    formula: (assert (forall ((p String)) (=> (is-write-op p) (not (str.suffixof ".lock" p)))))
`;
/** Each round names other files, so that no answer of Z3's can be remembered. */
const COMMANDS: ((round: number) => string)[] = [
  (round) => `sed -i 's/old/new/' src/module${round}.py`,
  (round) => `grep -rn "def parse" src | head -${round + 1} > found${round}.txt`,
  (round) => `cat > repro${round}.py <<'EOF'\nprint(1)\nEOF\npython3 repro${round}.py`,
  (round) => `mkdir -p out${round} && cp README.md out${round}/`,
  (round) => `git status && nl -ba src/module${round}.py | sed -n 1,40p`,
];

const { values, positionals: peer } = parseArgs({ options: { rounds: { type: "string" } }, allowPositionals: true });
if (peer.length === 0) throw new Error("give the peer's command after --");
const rounds = Number(values.rounds ?? 12);
const scratch = mkdtempSync(join(tmpdir(), "assayer-bench-"));

/** User and system time from /proc: of the process itself, or of the children that it has waited for. */
function cpuMs(pid: number | "self", of: "own" | "children"): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").map(Number);
  const [user, system] = of === "own" ? fields.slice(11, 13) : fields.slice(13, 15);
  return (user + system) * MS_PER_TICK;
}

class Subject {
  private readonly home: string;
  private readonly project: string;
  private spentMs = 0;
  calls = 0;

  constructor(
    readonly name: string,
    private readonly argv: string[],
    rules: string = starterRules(),
  ) {
    this.home = mkdtempSync(join(scratch, "home-"));
    this.project = join(this.home, "project");
    mkdirSync(join(this.project, "src"), { recursive: true });
    execFileSync("git", ["init", "-q", this.project]);
    writeFileSync(join(this.project, "assayer.yaml"), rules);
  }

  get resident(): number | undefined {
    const folder = join(this.home, ".local/state/assayer/run");
    const file = existsSync(folder) ? readdirSync(folder).find((name) => name.endsWith(".pid")) : undefined;
    return file === undefined ? undefined : Number(readFileSync(join(folder, file), "utf8"));
  }

  get totalMs(): number {
    return this.spentMs + (this.resident ? cpuMs(this.resident, "own") : 0);
  }

  call(command: string): void {
    const { project: cwd, home, argv } = this;
    const message = { session_id: "s", cwd, hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command } };
    const env = { PATH: process.env.PATH, HOME: home, CLAUDE_PROJECT_DIR: cwd };
    const before = cpuMs("self", "children");
    const { status, stderr } = spawnSync(argv[0], argv.slice(1), { cwd, env, input: JSON.stringify(message) });
    this.spentMs += cpuMs("self", "children") - before;
    this.calls++;
    if (status !== 0) throw new Error(`${this.name} failed: ${stderr}`);
  }
}

const hook = [process.execPath, packageFile("dist", "cli.js"), "hook", "claude"];
const subjects = [
  new Subject("peer", peer),
  new Subject("assayer", hook),
  new Subject("assayer, with an invariant", hook, starterRules() + INVARIANT),
];
try {
  for (const subject of subjects) subject.call(COMMANDS[0](rounds));
  const firstMs = subjects.map(({ totalMs }) => totalMs);
  for (let round = 0; round < rounds; round++)
    for (const command of COMMANDS) for (const subject of subjects) subject.call(command(round));

  const later = subjects.map(({ totalMs, calls }, index) => (totalMs - firstMs[index]) / (calls - 1));
  const overall = subjects.map(({ totalMs, calls }) => totalMs / calls);
  const rows = subjects.map(({ name }, index) => [
    name,
    `${firstMs[index]}`,
    later[index].toFixed(0),
    (later[index] / later[0]).toFixed(2),
    (overall[index] / overall[0]).toFixed(2),
  ]);
  const heading = ["CPU ms", "first call", "each later call", "ratio", `ratio over all ${subjects[0].calls} calls`];
  console.log(formatTable([heading, ...rows]).join("\n"));
} finally {
  for (const { resident } of subjects) if (resident) process.kill(resident);
  rmSync(scratch, { recursive: true, force: true });
}
