import fc from "fast-check";
import { expect, test } from "vitest";
import { boundaryWith } from "../../testing/boundaries.ts";
import { sharedRows } from "../../testing/needs.ts";
import { boundaryFromKnobs } from "./knobs.ts";
import { denseTriangularity, sampledTriangularity } from "./triangularity.ts";

test("the dense value is exact", () => {
  // R = 1 + a·cos θ + b·cos 2θ has its top at θ = π/2, where R = 1 − b, and is 2a wide while |b| ≤ a/4.
  const property = fc.property(fc.double({ min: -0.05, max: 0.05, noNaN: true }), (b) => {
    const boundary = boundaryWith({ "0,0": 1, "1,0": 0.2, "2,0": b }, { "1,0": 0.3 });
    expect(denseTriangularity(boundary)).toBeCloseTo(b / 0.2, 9);
  });
  fc.assert(property);
});

test("the benchmark's value keeps its sampling error", () => {
  const circle = boundaryWith({ "0,0": 1, "1,0": 0.2 }, { "1,0": 0.2 });
  expect(sampledTriangularity(circle)).toBeCloseTo(1 / 201, 12);
  expect(denseTriangularity(circle)).toBeCloseTo(0, 12);
  const knobs = { aspect_ratio: 3.6, elongation: 1.4, rotational_transform: 1.5, triangularity_scale: 0.55 };
  expect(sampledTriangularity(boundaryFromKnobs(knobs))).toBeCloseTo(-0.47467358, 8);
});

const reference = sharedRows("data/design/reference.jsonl").filter(({ converged }) => converged);

test.skipIf(reference.length === 0)("matches the recorded values", () => {
  for (const { id, boundary, metrics } of reference) {
    expect(sampledTriangularity(boundary), id).toBeCloseTo(metrics.average_triangularity, 12);
  }
});
