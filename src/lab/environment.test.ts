import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { InputError } from "../core/errors.ts";
import { actionsOf, contextOf, playPlan, toyModel } from "../testing/lab.ts";
import { LabEnvironment } from "./environment.ts";
import { OBSERVATION } from "./episode/observation.ts";
import { STATE } from "./episode/state.ts";
import { KNOB_ACTIONS } from "./spaces/knobs.ts";
import { vectorOf } from "./vector.ts";

const last = async (...args) => (await playPlan(...args)).at(-1).observation;
const plans = fc.array(fc.constantFrom(...KNOB_ACTIONS, { intent: "run" }), { maxLength: 8 });
const withMetrics = (metrics) =>
  contextOf((design, fidelity) => ({ metrics: { ...toyModel(design, fidelity).metrics, ...metrics } }));

describe("an episode", () => {
  it("has 26 actions, and takes the classic seed modulo 3", async () => {
    expect(new Set(KNOB_ACTIONS.map((action) => JSON.stringify(action))).size).toBe(26);
    const starts = await Promise.all([undefined, 1, 5, 2 ** 63].map((seed) => last("", { seed })));
    expect(starts.map(({ params }) => params.aspect_ratio)).toEqual([3.6, 3.4, 3.8, 3.8]);
  });

  it("clamps a move at the end of its range, and charges it", async () => {
    const [, clamped, stuck] = await playPlan("ar+M ar+S", { params: { aspect_ratio: 3.75 } });
    expect(clamped.observation.action_monitor).toMatchObject({ clamped: true, no_op: false });
    expect(stuck.observation.action_monitor).toMatchObject({ clamped: true, no_op: true, repeat_state: true });
    expect(stuck.observation).toMatchObject({ params: { aspect_ratio: 3.8 }, budget_remaining: 4 });
  });

  it("tells a submit from a spent budget, and pays nothing after either", async () => {
    const [, submit, after] = await playPlan("submit ts+S");
    expect(submit).toMatchObject({ done: true, observation: { terminated: true, truncated: false } });
    expect(after).toMatchObject({ reward: 0, done: true, observation: { step_number: 1, budget_remaining: 5 } });
    const spent = await last("run restore ts+S ts+S ts+S ts+S submit");
    expect(spent).toMatchObject({ terminated: false, truncated: true, submitted_score: null, step_number: 6 });
  });

  it("refuses a bad action or reset and stays as it was", async () => {
    const environment = new LabEnvironment(contextOf());
    await environment.step(actionsOf("ts+S")[0]);
    const before = await environment.state();
    await expect(environment.step({ intent: "run", size: 1 })).rejects.toThrow('unknown key "size"');
    await expect(environment.step({ intent: "fly" })).rejects.toThrow(InputError);
    await expect(environment.reset({ reward: "v9" })).rejects.toThrow('"v9" is not one of verified, v0, v1, v2');
    await expect(environment.reset({ params: { elongation: 9 } })).rejects.toThrow("params.elongation");
    expect(await environment.state()).toEqual(before);
  });

  it("names the reset options that it ignores", async () => {
    expect((await last("", { rewrad: "v0" })).summary).toContain("Ignored reset options: rewrad");
  });

  it("forks into copies that go their own ways", async () => {
    const environment = new LabEnvironment(contextOf());
    await environment.step(actionsOf("ts+M")[0]);
    const copy = await environment.fork();
    await copy.step({ intent: "submit" });
    expect(await copy.state()).toMatchObject({ episode_done: true, step_count: 2 });
    expect(await environment.state()).toMatchObject({ episode_done: false, step_count: 1 });
  });

  it("gives observations and states that fit their published schemas", async () => {
    await fc.assert(
      fc.asyncProperty(plans, fc.constantFrom("verified", "v2"), async (plan, reward) => {
        const environment = new LabEnvironment(contextOf());
        await environment.reset({ reward, params: { rotational_transform: 1.75 } });
        for (const action of plan) OBSERVATION.strict().parse((await environment.step(action)).observation);
        STATE.strict().parse(await environment.state());
      }),
      { numRuns: 30 },
    );
  });
});

describe("diagnostics", () => {
  it("show the threshold, the tolerance and the margin of a value that only the tolerance saves", async () => {
    const context = withMetrics({ edge_rotational_transform_over_n_field_periods: 0.298 });
    expect((await last("ts+M", {}, context)).diagnostics_text).toContain(
      "edge_iota_over_nfp=0.2980  needs >= 0.2970 (threshold 0.3, 1% tolerance)  margin=+0.0010  SATISFIED",
    );
  });

  it("never put a verdict beside numbers that look otherwise, and feasibility has one definition", async () => {
    const nearLimit = fc.integer({ min: -2000, max: 2000 }).map((offset) => 0.297 + (offset + 0.5) * 1e-7);
    await fc.assert(
      fc.asyncProperty(nearLimit, fc.constantFrom(1, -1), async (iota, sign) => {
        const context = withMetrics({ edge_rotational_transform_over_n_field_periods: sign * iota });
        const observation = await last("ts+M", {}, context);
        const [, value, limit, margin, verdict] = /nfp=(\S+) +needs >= (\S+) .* margin=(\S+) +(\w+)/.exec(
          observation.diagnostics_text,
        );
        const { constraints_satisfied: feasible, p1_feasibility, p1_score, best_low_fidelity_score } = observation;
        const signs = [Number(value) >= Number(limit), margin.startsWith("+"), verdict === "SATISFIED"];
        expect([...signs, p1_feasibility <= 0.01, p1_score > 0, best_low_fidelity_score > 0]).toEqual(
          Array(6).fill(feasible),
        );
      }),
    );
  });
});

describe("best states", () => {
  it("are the true bests of their own fidelity, and never a failure", async () => {
    await fc.assert(
      fc.asyncProperty(plans, async (plan) => {
        const seen = (await playPlan(plan, { params: { rotational_transform: 1.7 } })).map((step) => step.observation);
        for (const fidelity of ["low", "high"]) {
          const solved = seen.filter((one) => one.evaluation_fidelity === fidelity && !one.evaluation_failed);
          const [best] = solved.sort((a, b) => b.score - a.score || a.feasibility - b.feasibility);
          expect(seen.at(-1)[`best_${fidelity}_fidelity_score`]).toBe(best?.score ?? null);
          if (!best?.score)
            expect(seen.at(-1)[`best_${fidelity}_fidelity_feasibility`]).toBe(best?.feasibility ?? null);
        }
      }),
    );
  });

  it("stay empty at high fidelity when the submit fails", async () => {
    const context = contextOf((design, fidelity) =>
      fidelity === "high" ? { failure: "no" } : toyModel(design, "low"),
    );
    const observation = await last("ts+M rt+M submit", {}, context);
    expect(observation).toMatchObject({ best_high_fidelity_score: null, submitted_score: 0, episode_total_reward: 0 });
    expect(observation.best_low_fidelity_score).toBeGreaterThan(0);
  });

  it("are what restore_best returns to", async () => {
    const [, , best, , restored] = await playPlan("ts+M rt+M rt+L restore");
    expect(restored.observation.params).toEqual(best.observation.params);
  });
});

describe("solving", () => {
  it.each(["verified", "v0", "v1"])(
    "costs one high-fidelity solve a submit under %s, once for all episodes",
    async (reward) => {
      const solve = vi.fn(toyModel);
      const context = contextOf(solve);
      const plan = () => playPlan("ts+M rt+M rt+S submit", { reward }, context);
      await Promise.all([plan(), plan()]);
      await plan();
      expect(solve.mock.calls.map(([, fidelity]) => fidelity)).toEqual(["low", "low", "low", "low", "high"]);
    },
  );

  it.each([
    ["a refusal", () => ({ failure: "time-limit: too slow" }), "time-limit"],
    ["an exception", () => JSON.parse("{"), "internal-error"],
    ["a rejection that is no Error", () => Promise.reject("gone"), "gone"],
    [
      "a NaN",
      (design) => ({ metrics: { ...toyModel(design, "low").metrics, max_elongation: Number.NaN } }),
      "not-a-number",
    ],
    ["a missing metric", () => ({ metrics: { max_elongation: 2 } }), "not-a-number"],
  ])("turns %s into an observation, even at the start", async (_, solve, cause) => {
    for (const { observation } of await playPlan("ts+S restore submit", { reward: "v2" }, contextOf(solve))) {
      expect(observation).toMatchObject({ evaluation_failed: true, p1_feasibility: 1e6, max_elongation: 10 });
      expect(observation).toMatchObject({
        best_low_fidelity_score: null,
        failure_reason: expect.stringContaining(cause),
      });
    }
  });

  it("asks again after a failure, which may have been a time-out", async () => {
    const solve = vi.fn(toyModel).mockReturnValueOnce({ failure: "time-limit" });
    const [start, restored] = await playPlan("restore", {}, contextOf(solve));
    expect([start, restored].map(({ observation }) => observation.evaluation_failed)).toEqual([true, false]);
  });
});

describe("the budget", () => {
  it.each([
    ["verified", 4, "high"],
    ["v0", 5, "high"],
    ["v1", 5, "high"],
    ["v2", 4, "low"],
  ])("reads the same everywhere after a submit under %s", async (reward, remaining, fidelity) => {
    const environment = new LabEnvironment(contextOf());
    await environment.reset({ reward });
    await environment.step({ intent: "run" });
    const { observation } = await environment.step({ intent: "submit" });
    expect(observation).toMatchObject({ budget_remaining: remaining, evaluation_fidelity: fidelity });
    expect(observation.diagnostics_text).toContain(`budget=${remaining}/6`);
    expect((await environment.state()).budget_remaining).toBe(remaining);
  });
});

describe("the log", () => {
  it("gets each episode once, finished or abandoned", async () => {
    const log = vi.fn();
    const environment = new LabEnvironment(contextOf(toyModel, { log }));
    for (const plan of ["", "ts+S", "submit submit", "rt+S"]) {
      await environment.reset();
      for (const action of actionsOf(plan)) await environment.step({ ...action, metadata: { private: 1 } });
    }
    environment.close();
    environment.close();
    expect(log.mock.calls.map(([{ actions }]) => actions)).toEqual(["ts+S", "submit", "rt+S"].map(actionsOf));
  });
});

describe("a vector", () => {
  it("steps like single environments, and restarts one that has ended on a new seed", async () => {
    const vector = vectorOf(contextOf(), 2);
    await vector.reset({ task: "train", seed: 10 });
    const [ended, moved] = await vector.step(actionsOf("submit ts+S"));
    expect(ended.done).toBe(true);
    expect(moved).toEqual((await playPlan("ts+S", { task: "train", seed: 11 }))[1]);
    await expect(vector.step([{ intent: "submit" }, { intent: "fly" }])).rejects.toThrow(InputError);
    await expect(vector.step([])).rejects.toThrow("expected 2 actions");
    const [restarted, next] = await vector.step(actionsOf("submit ts+S"));
    expect(restarted).toMatchObject({ reward: null, done: false, observation: { task: "train/12" } });
    expect(next.observation.step_number).toBe(2);
  });
});
