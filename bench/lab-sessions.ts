// Plays concurrent episodes against `assayer lab serve` on the real solver, with an empty cache, in several waves.
// Every reply is compared with the library's, /health is timed throughout, and each wave ends by cutting the sockets.
// Usage: npx tsx bench/lab-sessions.ts [SESSIONS]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { quantile } from "../src/core/statistics.ts";
import { formatTable } from "../src/core/terminal.ts";
import { openLab } from "../src/lab/index.ts";
import { CLI } from "../src/testing/cli.ts";
import { actionsOf, SocketClient } from "../src/testing/lab.ts";

const SESSIONS = Number(process.argv[2] ?? 256);
const WAVES = 4;
const HEALTH_INTERVAL_MS = 10;
const MOVES = ["ts+S", "rt+S", "el-S", "restore"];
const REWARDS = ["verified", "v0", "v1", "v2"];

// Loaded into the server, where it reports the live memory on request.
const MEMORY_PROBE = `data:text/javascript,process.on("message", () => { gc(); process.send(process.memoryUsage()); })`;

const cache = mkdtempSync(join(tmpdir(), "assayer-bench-"));
process.env.XDG_CACHE_HOME = cache;
// The cap is exact, so a wave could not connect if the one before it had left a session behind.
const flags = ["lab", "serve", "--port", "0", "--max-sessions", `${SESSIONS}`];
const server = spawn(process.execPath, ["--expose-gc", "--import", MEMORY_PROBE, CLI, ...flags], {
  stdio: ["ignore", "pipe", "inherit", "ipc"],
});
const url = String(await once(server.stdout, "data")).replace(/^.*(http\S+)\s*$/, "$1");
const lab = openLab();

async function memory(): Promise<string> {
  server.send("measure");
  const [{ heapUsed, rss }] = await once(server, "message");
  return `${(heapUsed / 1e6).toFixed(1)} / ${(rss / 1e6).toFixed(0)}`;
}

function planOf(session: number) {
  const moves = [session, session >> 2].map((digit) => MOVES[digit % MOVES.length]);
  const reset = {
    seed: 0,
    reward: REWARDS[(session >> 4) % REWARDS.length],
    budget: 3 + (session >> 6),
    episode_id: `${session}`,
  };
  return { reset, actions: actionsOf(`${moves.join(" ")} submit`) };
}

async function playOnServer(client: SocketClient, session: number): Promise<string> {
  const { reset, actions } = planOf(session);
  const frames = [
    { type: "reset", data: reset },
    ...actions.map((data) => ({ type: "step", data })),
    { type: "state" },
  ];
  const replies = [];
  for (const frame of frames) replies.push((await client.request(frame)).data);
  return JSON.stringify(replies);
}

async function playInProcess(session: number): Promise<string> {
  const { reset, actions } = planOf(session);
  const environment = lab.environment();
  const replies: object[] = [await environment.reset(reset)];
  for (const action of actions) replies.push(await environment.step(action));
  return JSON.stringify([...replies, await environment.state()]);
}

/** From a process of its own, so that this one's work on the replies is not counted against the server. */
function watchHealth(): () => Promise<number[]> {
  const script = `
    const times = [];
    process.on("message", () => process.send(times, () => process.exit()));
    await fetch("${url}/health");
    for (;;) {
      const start = performance.now();
      await (await fetch("${url}/health")).json();
      times.push(performance.now() - start);
      await new Promise((wake) => setTimeout(wake, ${HEALTH_INTERVAL_MS}));
    }`;
  const watcher = spawn(process.execPath, ["--input-type=module", "-e", script], { stdio: ["ignore", 1, 2, "ipc"] });
  return async () => {
    watcher.send("stop");
    return (await once(watcher, "message"))[0];
  };
}

try {
  console.log(`heap / resident MB before any client: ${await memory()}`);
  const rows = [
    ["wave", "seconds", "wrong episodes", "/health ms: median", "worst", "heap / resident MB: open", "gone"],
  ];
  for (let wave = 1; wave <= WAVES; wave++) {
    const stopWatching = watchHealth();
    await sleep(1000);
    const start = performance.now();
    const clients = await Promise.all(Array.from({ length: SESSIONS }, () => SocketClient.open(`${url}/ws`)));
    const episodes = await Promise.all(clients.map(playOnServer));
    const seconds = (performance.now() - start) / 1000;
    const times = await stopWatching();
    const open = await memory();
    for (const { socket } of clients) socket.terminate();
    const expected = await Promise.all(episodes.map((_, session) => playInProcess(session)));
    const wrong = episodes.filter((episode, session) => episode !== expected[session]).length;
    if (wrong > 0) process.exitCode = 1;
    await sleep(500);
    const latencies = [0.5, 1].map((share) => quantile(times, share).toFixed(1));
    rows.push([`${wave}`, seconds.toFixed(1), `${wrong}`, ...latencies, open, await memory()]);
  }
  console.log(formatTable(rows).join("\n"));
} finally {
  server.kill("SIGKILL");
  await lab.close();
  rmSync(cache, { recursive: true, force: true });
}
