import { describe, expect, it } from "vitest";
import { contextOf, toyModel } from "../../testing/lab.ts";
import { parsePolicy } from "../agents/policy.ts";
import { shippedModel } from "../data/shipped.ts";
import { fitModel } from "../physics/fit.ts";
import { innerRadius, parseModel } from "../physics/model.ts";
import { verified } from "../rewards/verified.ts";
import { knobDesign } from "../spaces/design.ts";
import { taskOf } from "../tasks/task.ts";
import { policyFile } from "./report.ts";
import { trainPolicy } from "./train.ts";

describe("training", () => {
  const train = (episodes, seed = 0) => trainPolicy({ model: shippedModel(), reward: verified, episodes, seed });

  it("raises the score", () => {
    const { curve } = train(6000);
    expect(curve.at(-1).score).toBeGreaterThan(curve[0].score + 0.05);
  });

  it("repeats from its seed, and its file reads back unless it is newer", () => {
    const [first, again, other] = [0, 0, 1].map((seed) => policyFile(train(100, seed).network, {}));
    expect(again).toEqual(first);
    expect(other).not.toEqual(first);
    expect([...parsePolicy(first).parameters]).toEqual(first.network.parameters);
    expect(() => parsePolicy({ ...first, version: 2 })).toThrow("newer than this Assayer reads");
  });
});

describe("a fitted model", () => {
  it("recovers smooth physics at both fidelities, and where it fails", async () => {
    const truth = (design, fidelity) =>
      innerRadius(design.knobs) < 0.1 ? { failure: "no" } : toyModel(design, fidelity);
    const file = await fitModel(contextOf(truth).physics, { fieldPeriods: [3], samples: 150 });
    const model = parseModel(JSON.parse(JSON.stringify(file)));
    const { start } = taskOf({});
    for (const fidelity of ["low", "high"]) {
      for (const [name, value] of Object.entries(truth(start, fidelity).metrics)) {
        expect(model(start, fidelity).metrics[name]).toBeCloseTo(value, 5);
      }
    }
    expect(file.field_periods[3].min_inner_radius).toBeCloseTo(0.1, 1);
    expect(model(knobDesign({ ...start.knobs, rotational_transform: 1.9 }, 3), "low")).toHaveProperty("failure");
    expect(() => model(knobDesign(start.knobs, 5), "low")).toThrow("covers the four knobs at 3 field periods");
  });

  it("is refused when too few solves converge", async () => {
    const { physics } = contextOf(() => ({ failure: "no" }));
    await expect(fitModel(physics, { fieldPeriods: [3], samples: 100 })).rejects.toThrow("too few solves");
  });
});
