import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll } from "vitest";

// Property tests are seeded, so that a failure repeats; SEED tries others.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 1) });

// Tests never touch the developer's own cache or logs.
const home = mkdtempSync(join(tmpdir(), "assayer-home-"));
process.env.XDG_CACHE_HOME = join(home, "cache");
process.env.XDG_STATE_HOME = join(home, "state");
afterAll(() => rmSync(home, { recursive: true, force: true }));
