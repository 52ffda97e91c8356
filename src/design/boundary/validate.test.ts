import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { boundaryWith, pointOn, ROTATING_ELLIPSE } from "../../testing/boundaries.ts";
import { sharedRows } from "../../testing/needs.ts";
import { boundaryFromKnobs } from "./knobs.ts";
import { findDefects } from "./validate.ts";

const codes = (boundary) => findDefects(boundary).map(({ code }) => code);

/** Whether any of many polygons crosses itself. It can miss a crossing, but finds no false one on so fine a grid. */
function polygonsCross(boundary, sections = 25, corners = 96) {
  const side = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
  for (let section = 0; section < sections; section++) {
    const zeta = (Math.PI * section) / (sections - 1);
    const p = Array.from({ length: corners + 1 }, (_, i) =>
      pointOn(boundary, (2 * Math.PI * (i + 0.3)) / corners, zeta),
    );
    for (let i = 0; i < corners; i++) {
      for (let j = i + 2; j < corners - (i === 0 ? 1 : 0); j++) {
        const straddles = side(p[i], p[i + 1], p[j]) * side(p[i], p[i + 1], p[j + 1]) < 0;
        if (straddles && side(p[j], p[j + 1], p[i]) * side(p[j], p[j + 1], p[i + 1]) < 0) return true;
      }
    }
  }
  return false;
}

test("sound boundaries have no defect, whichever way θ runs and at any scale", () => {
  expect(codes(ROTATING_ELLIPSE)).toEqual([]);
  for (const scale of [1e-4, 1, 1e4]) {
    expect(codes(boundaryWith({ "0,0": scale, "1,0": 0.2 * scale }, { "1,0": -0.2 * scale }))).toEqual([]);
  }
  // A bean is not convex.
  expect(codes(boundaryWith({ "0,0": 1, "1,0": 0.05, "2,0": -0.2 }, { "1,0": 0.4 }))).toEqual([]);
});

test.each([
  ["a figure of eight", { "0,0": 1, "1,0": 0.2 }, { "1,0": 0.1, "2,0": 0.2 }, ["self-intersects"]],
  ["a circle run twice", { "0,0": 1, "2,0": 0.2 }, { "2,0": 0.2 }, ["self-intersects"]],
  ["a flat ribbon", { "0,0": 1, "1,0": 0.2 }, { "1,0": 0 }, ["self-intersects"]],
  ["a bare curve", { "0,0": 1, "0,1": 0.1 }, { "0,1": 0.1 }, ["degenerate-boundary"]],
  ["a torus with no hole", { "0,0": 0.2, "1,0": 0.2 }, { "1,0": 0.2 }, ["reaches-axis"]],
  ["a negative radius", { "0,0": -1, "1,0": 0.2 }, { "1,0": 0.2 }, ["reaches-axis"]],
  ["both defects", { "0,0": 0.1, "1,0": 0.2 }, { "2,0": 0.2 }, ["reaches-axis", "self-intersects"]],
  ["a coefficient that is no number", { "0,0": 1, "1,0": Number.NaN }, { "1,0": 0.2 }, ["malformed-boundary"]],
])("%s", (_, r, z, expected) => expect(codes(boundaryWith(r, z))).toEqual(expected));

describe("defects between toroidal angles", () => {
  // The ellipse's height is 0.2·(cos ζ − 0.3)² + gap, least at ζ ≈ 72.5°.
  const pinched = (gap) => {
    const [one, two] = [-0.06, 0.05];
    const z = { "1,0": 0.118 + gap, "1,1": one, "1,-1": one, "1,2": two, "1,-2": two };
    return boundaryWith({ "0,0": 1, "1,0": 0.2 }, z, 1);
  };

  test("a cross-section that is inside out for a fraction of a degree", () => {
    expect(findDefects(pinched(-1e-6))).toMatchObject([
      { code: "self-intersects", message: expect.stringMatching(/φ = 72\.\d°/) },
    ]);
    expect(findDefects(pinched(-0.01))[0].message).toMatch(/turns inside out/);
    expect(codes(pinched(1e-3))).toEqual([]);
  });

  test("R that dips below zero as briefly", () => {
    const dipping = (gap) => boundaryWith({ "0,0": 0.218 + gap, "0,1": -0.12, "0,2": 0.1, "1,0": 0.1 }, { "1,0": 0.1 });
    expect(codes(dipping(-1e-6))).toEqual(["reaches-axis"]);
    expect(codes(dipping(1e-5))).toEqual([]);
  });
});

test("agrees with crossing polygons on random boundaries", () => {
  const keys = ["1,-1", "1,1", "2,-1", "2,0", "2,1", "3,0", "3,1"];
  const terms = fc.record(
    Object.fromEntries(keys.map((key) => [key, fc.integer({ min: -45, max: 45 }).map((k) => k / 1000)])),
  );
  const counts = { crossing: 0, clear: 0 };
  const property = fc.property(terms, terms, (r, z) => {
    const boundary = boundaryWith({ "0,0": 1, "1,0": 0.2, ...r }, { "1,0": 0.2, ...z });
    const crosses = codes(boundary).includes("self-intersects");
    counts[crosses ? "crossing" : "clear"] += 1;
    // A small loop may take finer polygons to show.
    expect(polygonsCross(boundary) || (crosses && polygonsCross(boundary, 200, 600))).toBe(crosses);
  });
  fc.assert(property, { numRuns: 60 });
  expect(Math.min(counts.crossing, counts.clear)).toBeGreaterThan(5);
});

const recorded = ["reference", "sweep"].flatMap((name) => sharedRows(`data/design/${name}.jsonl`));

test.skipIf(recorded.length === 0)("finds each recorded defect, and none in what VMEC++ solved", () => {
  for (const row of recorded) {
    const messages = findDefects(row.boundary ?? boundaryFromKnobs(row.params)).map(({ message }) => message);
    if (row.defect) expect(messages.join(), row.id).toContain(row.defect);
    if (row.converged) expect(messages, row.id).toEqual([]);
  }
});
