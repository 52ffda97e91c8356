import fc from "fast-check";
import { expect, test } from "vitest";
import { Random } from "../../numeric/random.ts";
import { drawCase } from "../../testing/clearance-cases.ts";
import { parsePromise } from "./promise.ts";
import { analyse } from "./summary.ts";
import { finishRun, MISSING } from "./trace.ts";

const cases = fc.noBias(fc.nat()).map((seed) => drawCase(new Random(seed)));

function boundOf(xs, readings, promise = {}, t = xs.map((_, k) => k)) {
  const zeros = xs.map(() => 0);
  const run = finishRun({ id: "1", t, x: xs, y: zeros, z: zeros, readings: [readings], delay: 0 });
  return analyse([run], parsePromise({ version: 1, margin: 0.1, noise: 0, ...promise })).summary.margin_lower_bound;
}

test("the bound is never above the true clearance, and a kept promise is never called broken", () => {
  let dips = 0;
  let tight = 0;
  fc.assert(
    fc.property(cases, ({ run, promise, clearance, sampledClearance }) => {
      const { summary } = analyse([run], promise);
      if (clearance < promise.margin && sampledClearance >= promise.margin) dips += 1;
      if (summary.margin_lower_bound > 0.999 * clearance) tight += 1;
      expect(summary.margin_lower_bound).toBeLessThanOrEqual(clearance);
      expect(summary.sensor_health.inconsistent || summary.trajectory_envelope.too_fast).toBe(false);
      expect(summary.invariance_checks).toEqual({ translation: true, rotation: true, scale: true });
      if (promise.lipschitz <= 1 && clearance >= promise.margin) expect(summary.trajectory_envelope.breach).toBe(false);
    }),
    { numRuns: 10_000 },
  );
  expect(dips).toBeGreaterThan(200);
  expect(tight).toBeGreaterThan(200);
});

test("the tube holds every sample, with room for the robot", () => {
  fc.assert(
    fc.property(cases, ({ run, promise }) => {
      const { cell, boxes } = analyse([run], promise).summary.trajectory_envelope.tube;
      const holds = (box, k) =>
        [run.x[k], run.y[k], run.z[k]].every(
          (value, axis) => box[axis] * cell <= value - promise.radius && value + promise.radius <= box[axis + 3] * cell,
        );
      return run.t.every((_, k) => boxes.some((box) => holds(box, k)));
    }),
  );
});

// A point hazard 4 from the middle of a step of 6 is 5 from both ends, so every figure is exact.
test.each([
  ["a straight step", [5, 5], {}, 4],
  ["noise", [5.5, 5.5], { noise: 0.5 }, 4],
  ["a steeper field", [10, 10], { lipschitz: 2 }, 4],
  ["the robot's radius", [5, 5], { radius: 1.5 }, 2.5],
  ["position error", [5, 5], { position_error: 1 }, 2],
  ["a top speed that allows a swerve of 1.25", [5, 5], { max_speed: 6.5 }, 2.75],
  ["a top speed that could reach the hazard", [5, 5], { max_speed: 10 }, 0],
  ["a step away from the hazard", [1, 7], {}, 1],
])("the bound is tight, and rounds down, for %s", (_, readings, promise, truth) => {
  const bound = boundOf([0, 6], readings, promise);
  expect(bound).toBeLessThanOrEqual(truth);
  expect(bound).toBeCloseTo(truth, 9);
});

test("missing readings lean on both neighbours, and an unread end on one", () => {
  expect(boundOf([0, 1, 2, 3, 4, 5, 6], [5, ...Array(5).fill(MISSING), 5])).toBeGreaterThan(3.95);
  expect(boundOf([0, 1, 2], [5, MISSING, MISSING])).toBeCloseTo(3, 9);
  expect(boundOf([0, 1], [MISSING, MISSING])).toBe(0);
});

test("digits lost to a distant origin or clock count against the bound", () => {
  expect(boundOf([1e17, 1e17 + 6], [2, 2])).toBe(0);
  expect(boundOf([0, 0], [2, 2], { max_speed: 1 }, [1e18, 1e18 + 50])).toBe(0);
});
