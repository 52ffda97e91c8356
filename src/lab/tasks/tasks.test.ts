import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { contextOf, playPlan } from "../../testing/lab.ts";
import { boundaryOf } from "../spaces/design.ts";
import { KNOB_NAMES, KNOB_RANGES } from "../spaces/knobs.ts";
import { drawGeometric, isHeldOut } from "./family.ts";
import { taskOf } from "./task.ts";

const range = (count) => Array.from({ length: count }, (_, index) => index);

describe("the family", () => {
  it("keeps each seed's task from release to release", () => {
    expect(["train", "held_out"].map((set) => JSON.stringify(drawGeometric(set, 0)))).toMatchInlineSnapshot(`
      [
        "{"start":{"aspect_ratio":3.65,"elongation":1.25,"rotational_transform":1.5,"triangularity_scale":0.44},"fieldPeriods":2,"budget":6,"thresholds":{"aspect_ratio":3.4,"average_triangularity":-0.475,"edge_iota_over_nfp":0.227}}",
        "{"start":{"aspect_ratio":3.5,"elongation":1.35,"rotational_transform":1.4,"triangularity_scale":0.43},"fieldPeriods":2,"budget":6,"thresholds":{"aspect_ratio":3.8,"average_triangularity":-0.475,"edge_iota_over_nfp":0.215}}",
      ]
    `);
  });

  it("never trains on a held-out task", () => {
    fc.assert(
      fc.property(fc.maxSafeNat(), (seed) => {
        expect(isHeldOut(drawGeometric("train", seed))).toBe(false);
        expect(isHeldOut(drawGeometric("held_out", seed))).toBe(true);
      }),
    );
  });

  it("varies starts, thresholds, budgets and field periods", () => {
    const draws = range(100).map((seed) => drawGeometric("held_out", seed));
    const kinds = (key) => new Set(draws.map((draw) => JSON.stringify(draw[key]))).size;
    expect(Math.min(kinds("start"), kinds("thresholds"))).toBeGreaterThan(80);
    expect(Math.min(kinds("budget"), kinds("fieldPeriods"))).toBeGreaterThanOrEqual(3);
  });

  it("lets options replace what the seed picked", async () => {
    const options = { task: "train", seed: 3, budget: 2, field_periods: 5, thresholds: { aspect_ratio: 3.1 } };
    const [{ observation }] = await playPlan("", options);
    expect(observation).toMatchObject({ task: "train/3+", budget_total: 2, field_periods: 5 });
    expect(observation.thresholds).toEqual({ ...drawGeometric("train", 3).thresholds, aspect_ratio: 3.1 });
  });

  it.each([
    [{ problem: "p2", env: "knobs-v1" }, "need fourier-v1"],
    [{ problem: "p3", thresholds: { aspect_ratio: 3 } }, "for p1 only"],
    [{ problem: "p2", reward: "v0" }, "p1 only"],
    [{ boundary: { r_cos: [[1]] } }, "z_sin"],
    [{ boundary: { r_cos: range(6).map(() => [0, 1, 0]), z_sin: range(6).map(() => [0, 0, 0]) } }, "up to m = 4"],
    [{ budget: 0 }, "budget"],
    [{ seed: 1.5 }, "whole number"],
  ])("refuses %j", async (options, message) => {
    await expect(playPlan("", options)).rejects.toThrow(message);
  });
});

describe("continuous moves", () => {
  it("turn several knobs at once, by at most the large step, and never out of range", async () => {
    const deltas = fc.record(
      Object.fromEntries(KNOB_NAMES.map((name) => [name, fc.double({ noNaN: true, noDefaultInfinity: true })])),
    );
    await fc.assert(
      fc.asyncProperty(fc.array(deltas, { maxLength: 5 }), async (moves) => {
        const plan = moves.map((move) => ({ intent: "run", deltas: move }));
        for (const { observation } of await playPlan(plan, { env: "knobs-continuous-v1" })) {
          const { params_before: before, params_after: after } = observation.action_monitor;
          for (const name of KNOB_NAMES) {
            expect(Math.abs(after[name] - before[name])).toBeLessThan(0.200001);
            expect(after[name] >= KNOB_RANGES[name][0] && after[name] <= KNOB_RANGES[name][1]).toBe(true);
          }
        }
      }),
      { numRuns: 30 },
    );
    const run = { intent: "run", deltas: { elongation: -0.013, triangularity_scale: 0.5 } };
    const [, { observation }] = await playPlan([run], { env: "knobs-continuous-v1" });
    expect(observation.params).toMatchObject({ elongation: 1.387, triangularity_scale: 0.65, aspect_ratio: 3.6 });
    expect(observation.action_monitor.clamped).toBe(true);
  });
});

describe("Fourier moves", () => {
  const change = (coefficient, m, n, delta) => ({ coefficient, m, n, delta });
  const play = (modes, options) => playPlan([{ intent: "run", modes }], { env: "fourier-v1", ...options }, contextOf());

  it("add to the named coefficients, each by a limited amount however often it is named", async () => {
    const [start, moved] = await play([
      change("z_sin", 4, -4, 0.01),
      change("r_cos", 3, 1, 0.08),
      change("r_cos", 3, 1, 0.08),
    ]);
    expect(moved.observation.boundary.z_sin[4][0]).toBe(0.01);
    expect(moved.observation.boundary.r_cos[3][5]).toBe(0.1);
    expect(moved.observation.boundary.r_cos[1]).toEqual(start.observation.boundary.r_cos[1]);
    expect(moved.observation).toMatchObject({ params: null, action_monitor: { clamped: true } });
  });

  it("refuse fixed and missing modes", async () => {
    await expect(play([change("r_cos", 0, 0, 0.01)])).rejects.toThrow("n must be at least 1");
    await expect(play([change("r_cos", 5, 0, 0.01)])).rejects.toThrow("modes[0].m");
  });

  it("start from a given boundary", async () => {
    const boundary = boundaryOf(taskOf({ problem: "p3", seed: 1 }).start);
    expect((await play([], { boundary }))[0].observation.boundary).toEqual(boundary);
  });
});
