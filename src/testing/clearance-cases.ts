// Random logs whose true clearance is known exactly, for the tests and benchmarks of the margin bound.
import { type ClearancePromise, parsePromise } from "../clearance/certificate/promise.ts";
import { finishRun, MISSING, PROBES, type Recording, type Run } from "../clearance/certificate/trace.ts";
import type { Random } from "../numeric/random.ts";

type Point = [number, number, number];

interface Ball {
  centre: Point;
  radius: number;
}

export interface KnownCase {
  run: Run;
  promise: ClearancePromise;
  /** Along the whole true path, and at its samples alone. Both are zero at contact. */
  clearance: number;
  sampledClearance: number;
}

/** Draws stay this share inside their limits, which leaves room for this file's own rounding. */
const INSIDE = 1 - 1e-9;

const add = (p: Point, q: Point, weight = 1): Point => [
  p[0] + weight * q[0],
  p[1] + weight * q[1],
  p[2] + weight * q[2],
];
const dot = (p: Point, q: Point): number => p[0] * q[0] + p[1] * q[1] + p[2] * q[2];
const norm = (p: Point): number => Math.sqrt(dot(p, p));
const between = (p: Point, q: Point): number => norm(add(p, q, -1));

function direction(random: Random, isFlat: boolean): Point {
  const draw: Point = [random.normal(), random.normal(), isFlat ? 0 : random.normal()];
  return add([0, 0, 0], draw, 1 / norm(draw));
}

function distanceFromSegment(balls: Ball[], from: Point, to: Point): number {
  const along = add(to, from, -1);
  const distances = balls.map(({ centre, radius }) => {
    const s = Math.min(1, Math.max(0, dot(add(centre, from, -1), along) / dot(along, along) || 0));
    return between(add(from, along, s), centre) - radius;
  });
  return Math.min(...distances);
}

/**
 * A short path in two or three dimensions, with hazards put beside its steps so that it often dips between samples.
 * Errors favour their worst values. The unit, the origin and the clock vary by many orders of magnitude.
 */
export function drawCase(random: Random): KnownCase {
  const maybe = (most: number, chance = 0.5): number => (random.uniform() < chance ? random.uniform(0, most) : 0);
  const isFlat = random.uniform() < 0.5;
  const [noise, positionError, radius, probeOffset] = [maybe(0.1), maybe(0.1), maybe(0.2), maybe(0.5, 0.3)];
  const lipschitz = random.pick([1, 1, 0.5, 3]);
  const dropout = maybe(0.6);
  const swerves = random.uniform() < 0.4;
  // The readings come from the true positions, or from the logged ones as when a map supplies them.
  const readsAtTruth = random.uniform() < 0.5;

  const samples: Point[] = [[0, 0, 0]];
  let heading = direction(random, isFlat);
  for (let steps = 1 + random.integer(8); steps > 0; steps--) {
    if (random.uniform() < 0.4) heading = direction(random, isFlat);
    samples.push(add(samples[samples.length - 1], heading, maybe(1, 0.9)));
  }
  const balls = Array.from({ length: 1 + random.integer(2) }, (): Ball => {
    const k = random.integer(samples.length - 1);
    const beside = add(samples[k], add(samples[k + 1], samples[k], -1), random.uniform());
    const size = maybe(1);
    return { centre: add(beside, direction(random, isFlat), size + random.uniform(0, 1.5)), radius: size };
  });
  // A swerving robot makes for the first hazard in the middle of each step.
  const corners = samples.slice(1).map((to, k) => {
    const middle = add(samples[k], add(to, samples[k], -1), random.uniform());
    return swerves ? add(middle, add(balls[0].centre, middle, -1), maybe(0.4)) : middle;
  });
  const legs = corners.map((corner, k) => between(samples[k], corner) + between(corner, samples[k + 1]));

  const unit = 10 ** (random.integer(13) - 6);
  const origin = random.pick([0, 0, 1e3, 1e6]);
  const field = (point: Point): number => distanceFromSegment(balls, point, point);
  const run: Recording = { id: "1", t: [], x: [], y: [], z: [], readings: [], delay: 0 };
  run.readings = (probeOffset > 0 ? PROBES : PROBES.slice(0, 1)).map(() => []);
  let time = random.pick([0, 1.7e9]);
  for (const [k, truth] of samples.entries()) {
    const logged = add(truth, direction(random, isFlat), INSIDE * positionError);
    run.t.push(time);
    time += Math.max(legs[k] ?? 0, 1e-3) / INSIDE;
    run.x.push((origin + logged[0]) * unit);
    run.y.push((origin + logged[1]) * unit);
    run.z.push(logged[2] * unit);
    const isDropped = random.uniform() < dropout;
    for (const [probe, column] of run.readings.entries()) {
      const at = add(readsAtTruth ? truth : logged, [PROBES[probe].x, PROBES[probe].y, 0], probeOffset);
      const error = INSIDE * noise * random.pick([1, 1, -1, random.uniform(-1, 1)]);
      column.push(isDropped ? MISSING : (INSIDE * lipschitz * field(at) + error) * unit);
    }
  }

  const promise = parsePromise({
    version: 1,
    margin: 0.1 * unit,
    noise: noise * unit,
    lipschitz,
    radius: radius * unit,
    position_error: positionError * unit,
    probe_offset: probeOffset * unit,
    max_speed: swerves ? unit : null,
  });
  const alongLegs = corners.flatMap((corner, k) =>
    [samples[k], samples[k + 1]].map((end) => distanceFromSegment(balls, end, corner)),
  );
  const clearanceOf = (distances: number[]): number => Math.max(0, Math.min(...distances) - radius) * unit;
  return {
    run: finishRun(run),
    promise,
    clearance: clearanceOf(alongLegs),
    sampledClearance: clearanceOf(samples.map(field)),
  };
}
