import { expect, test } from "vitest";
import { Adam, Mlp } from "./mlp.ts";
import { Random } from "./random.ts";

test.each(["tanh", "relu"] as const)("backpropagation matches finite differences with %s", (activation) => {
  const network = new Mlp([3, 5, 4, 2], activation).randomize(new Random(1));
  const input = [0.3, -0.8, 0.5];
  const loss = () => {
    const [first, second] = network.forward(input);
    return 2 * first - 3 * second;
  };
  loss();
  network.backward([2, -3]);
  for (const [at, value] of [...network.parameters].entries()) {
    network.parameters[at] = value + 1e-6;
    const above = loss();
    network.parameters[at] = value - 1e-6;
    const below = loss();
    network.parameters[at] = value;
    expect(network.gradient[at]).toBeCloseTo((above - below) / 2e-6, 6);
  }
});

test("Adam learns exclusive or", () => {
  const network = new Mlp([2, 8, 1]).randomize(new Random(2));
  const adam = new Adam(network);
  const cases = [0, 1].flatMap((a) => [0, 1].map((b) => [a, b]));
  for (let step = 0; step < 500; step++) {
    for (const [a, b] of cases) network.backward([network.forward([a, b])[0] - (a ^ b)]);
    adam.step(0.03, 1);
  }
  for (const [a, b] of cases) expect(network.forward([a, b])[0]).toBeCloseTo(a ^ b, 2);
});

test("weights survive JSON, and damaged or newer ones are refused", () => {
  const network = new Mlp([2, 3, 1], "relu").randomize(new Random(3));
  const json = JSON.parse(JSON.stringify(network));
  expect(Mlp.fromJSON(json).forward([1, 2])).toEqual(network.forward([1, 2]));
  expect(() => Mlp.fromJSON({ ...json, sizes: [2, 4, 1] })).toThrow("need 17 parameters, not 13");
  expect(() => Mlp.fromJSON({ ...json, version: 2 })).toThrow("newer");
});
