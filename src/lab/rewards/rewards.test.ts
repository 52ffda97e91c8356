import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { sum } from "../../core/statistics.ts";
import { contextOf, playPlan, toyModel } from "../../testing/lab.ts";
import { advanceWith, startEpisode, stepsOf, submitted } from "../episode/episode.ts";
import { resultOf } from "../episode/result.ts";
import { KNOB_ACTIONS } from "../spaces/knobs.ts";
import { taskOf } from "../tasks/task.ts";
import { checkReward } from "./rewards.ts";
import { potential, verified } from "./verified.ts";

const action = fc.constantFrom(...KNOB_ACTIONS, { intent: "run" });

describe("verified", () => {
  // Any physics at all: each solve's outcome is drawn afresh, so the guarantee cannot lean on smoothness.
  const solution = fc.oneof(
    { weight: 1, arbitrary: fc.constant({ failure: "no-convergence" }) },
    {
      weight: 5,
      arbitrary: fc
        .tuple(fc.integer({ min: 100, max: 1100 }), fc.constantFrom(0, 0.2, 0.6, 0.6, 0.6))
        .map(([elongation, iota]) => ({
          metrics: {
            aspect_ratio: 3,
            average_triangularity: -0.6,
            max_elongation: elongation / 100,
            edge_rotational_transform_over_n_field_periods: iota,
          },
        })),
    },
  );
  const plan = fc.array(fc.tuple(action, solution), { maxLength: 9, size: "max" });

  function play(task, start, steps, lastSolution) {
    const resultFrom =
      (drawn) =>
      ({ design, fidelity }) =>
        resultOf(task.problem, design, fidelity, drawn);
    let episode = startEpisode(task, verified, resultFrom(start)({ design: task.start, fidelity: "low" }));
    for (const [chosen, drawn] of [...steps, [{ intent: "submit" }, lastSolution]]) {
      if (!episode.position.ending) episode = advanceWith(episode, chosen, resultFrom(drawn));
    }
    return episode;
  }

  it("ranks the plans of a task by their submitted score alone", () => {
    const endings = new Set();
    const twoPlans = fc.tuple(fc.tuple(plan, solution), fc.tuple(plan, solution));
    fc.assert(
      fc.property(fc.constantFrom("classic", "train"), fc.nat(), solution, twoPlans, (set, seed, start, both) => {
        const task = taskOf({ task: set, seed });
        const episodes = both.map(([steps, lastSolution]) => play(task, start, steps, lastSolution));
        const [a, b] = episodes.map((episode) => {
          const score = submitted(episode)?.score ?? 0;
          const earned = sum(stepsOf(episode).map(({ paid }) => paid));
          endings.add(`${episode.position.ending} ${score > 0}`);
          if (score === 0) expect(earned).toBe(0);
          expect(earned).toBeCloseTo(score, 14);
          for (const { transition } of stepsOf(episode))
            expect(Math.abs(potential(transition.after))).toBeLessThanOrEqual(2);
          return { score, earned };
        });
        if (a.score !== b.score) expect(a.earned > b.earned).toBe(a.score > b.score);
      }),
      { numRuns: 1500 },
    );
    expect([...endings].sort()).toEqual(["out-of-budget false", "submitted false", "submitted true"]);
  });

  it("pays nothing for a feasible design that is never submitted, though its steps are shaped", async () => {
    const results = await playPlan("ts+M rt+M restore restore restore restore");
    expect(results[2].reward).toBeGreaterThan(0);
    expect(results.at(-1).observation).toMatchObject({ constraints_satisfied: true, episode_total_reward: 0 });
  });

  it("pays nothing for a design that is feasible only at low fidelity", async () => {
    const results = await playPlan("ts+M rt+M submit", { thresholds: { edge_iota_over_nfp: 0.3075 } });
    expect(results[2].observation.constraints_satisfied).toBe(true);
    expect(results[3].observation).toMatchObject({ submitted_score: 0, episode_total_reward: 0 });
  });
});

describe("the original's rewards", () => {
  async function lastTerms(reward, plan, options = {}) {
    const { observation } = (await playPlan(plan, { reward, ...options })).at(-1);
    const paid = Object.entries(observation.reward_breakdown).filter(([, value]) => Math.abs(value) > 1e-9);
    return Object.fromEntries(paid.map(([name, value]) => [name, Number(value.toFixed(4))]));
  }
  const nearFailure = { params: { rotational_transform: 1.8 } };

  it("stack recovery, crossing, shaping and the step's cost", async () => {
    const options = { params: { rotational_transform: 1.7 } };
    expect(await lastTerms("v0", "rt+L ts+M rt-L", options)).toEqual({
      recovery_bonus: 1,
      feasibility_crossing_bonus: 3,
      feasibility_delta_reward: 0.25,
      step_cost: -0.1,
      total: 4.15,
    });
    expect(await lastTerms("v2", "rt+L ts+M rt-L", options)).toEqual({
      recovery_bonus: 1,
      feasibility_crossing_bonus: 3,
      near_feasible_bonus: 1,
      feasibility_delta_reward: 0.1,
      triangularity_repair_reward: 0.1,
      step_cost: -0.2,
      total: 5,
    });
  });

  it.each([
    ["v0", "run", {}, { invalid_action_penalty: -1 }],
    ["v2", "run", { budget: 1 }, { invalid_action_penalty: -1 }],
    ["v1", "rt+S", nearFailure, { step_cost: -0.05, failure_penalty: -2 }],
    ["v0", "rt+S submit", nearFailure, { failure_penalty: -2, failure_submit_penalty: -1 }],
    [
      "v0",
      "rt+S",
      { ...nearFailure, budget: 1 },
      { step_cost: -0.1, failure_penalty: -2, failure_budget_penalty: -0.5 },
    ],
    ["v0", "rt+S restore", nearFailure, { step_cost: -0.1, recovery_bonus: 1 }],
    ["v0", "submit", {}, { terminal_no_improvement_penalty: -1 }],
    ["v1", "restore", { budget: 1 }, { step_cost: -0.1, terminal_no_improvement_penalty: -0.5 }],
    [
      "v0",
      "ts+M rt+M ts-M",
      {},
      { step_cost: -0.1, feasibility_regression_penalty: -3, feasibility_delta_reward: -0.25 },
    ],
    ["v0", "ts+M rt+M submit", {}, { terminal_improvement_bonus: 1.6111, terminal_budget_bonus: 0.6667 }],
    ["v2", "ts+M rt+M submit", {}, { terminal_improvement_bonus: 1.6111, terminal_budget_bonus: 0.5 }],
    ["v0", "ts+M rt+M restore", { budget: 3 }, { step_cost: -0.1, terminal_improvement_bonus: 0.6444 }],
    ["v2", "ts+M rt+M el-L", {}, { step_cost: -0.2, objective_delta_reward: 2, best_score_bonus: 0.0167 }],
    ["v2", "ar+S", { seed: 2 }, { step_cost: -0.05, repeat_state_penalty: -0.15 }],
    ["v2", "ar+S ar+S ar+S", { seed: 2 }, { step_cost: -0.05, repeat_state_penalty: -0.15, no_progress_penalty: -0.2 }],
    [
      "v2",
      "ts+S",
      { seed: 2 },
      {
        step_cost: -0.05,
        feasibility_delta_reward: 0.04,
        triangularity_repair_reward: 0.04,
        best_feasibility_bonus: 0.03,
      },
    ],
  ])("%s pays the last step of %s", async (reward, plan, options, expected) => {
    const { total: _, ...terms } = await lastTerms(reward, plan, options);
    expect(terms).toEqual(expected);
  });

  it("list the same terms at every step, and the terms add up to the reward", async () => {
    await fc.assert(
      fc.asyncProperty(fc.constantFrom("verified", "v0", "v1", "v2"), fc.array(action), async (name, plan) => {
        const results = await playPlan(plan, { reward: name, params: { rotational_transform: 1.7 } });
        for (const { observation, reward } of results) {
          const { total, ...terms } = observation.reward_breakdown;
          expect(Object.keys(terms)).toEqual(Object.keys(results[0].observation.reward_breakdown).slice(0, -1));
          expect(total).toBe(reward ?? 0);
          expect(Math.abs(sum(Object.values(terms)) - total)).toBeLessThan(5.01e-5);
        }
      }),
    );
  });
});

describe("a reward of one's own", () => {
  it("must have a free name and a function, and return numbers", async () => {
    expect(() => checkReward({ name: "v0", terms: () => ({}) })).toThrow("taken by a built-in");
    expect(() => checkReward({ name: "mine" })).toThrow("terms");
    for (const terms of [() => 1, () => ({ bonus: Number.NaN }), () => ({ bonus: "1" }), async () => ({ bonus: 1 })]) {
      const context = contextOf(toyModel, { rewards: [{ name: "mine", terms }] });
      await expect(playPlan("submit", { reward: "mine" }, context)).rejects.toThrow("an object of finite numbers");
    }
  });
});
