import { expect, test } from "vitest";
import { profileIntegral, profileValue } from "./profiles.ts";

test.each([
  [{ kind: "power-series", coefficients: [1, 2, 3] }, 2.75, 0.875],
  [{ kind: "power-series", coefficients: [] }, 0, 0],
  [{ kind: "two-power", scale: 3, inner: 1, outer: 2 }, 0.75, 0.875],
  [{ kind: "line-segments", knots: [0.1, 0.3, 0.7], values: [2, 4, 0] }, 2, 1.4],
  [{ kind: "line-segments", knots: [0, 0.25], values: [0, 4] }, 4, 1.5],
])("%j at s = ½", (profile, value, integral) => {
  expect(profileValue(profile, 0.5)).toBeCloseTo(value, 12);
  expect(profileIntegral(profile, 0.5)).toBeCloseTo(integral, 12);
});
