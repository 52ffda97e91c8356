import { z } from "zod";
import { InputError, type Place } from "../core/errors.ts";
import { validate } from "../core/input/schema.ts";
import { formatVersion } from "../core/input/version.ts";
import type { Random } from "./random.ts";

const FORMAT_VERSION = 1;

export type Activation = "tanh" | "relu";

export interface MlpJson {
  version: number;
  sizes: number[];
  activation: Activation;
  parameters: number[];
}

const MLP_JSON = z.object({
  version: formatVersion(FORMAT_VERSION),
  sizes: z.array(z.int().positive()).min(2),
  activation: z.enum(["tanh", "relu"]),
  parameters: z.array(z.number()),
});

function countParameters(sizes: readonly number[]): number {
  return sizes.slice(1).reduce((total, size, layer) => total + size * (sizes[layer] + 1), 0);
}

/** A fully connected network with a linear output layer. It handles one example at a time and allocates nothing. */
export class Mlp {
  /** The width of each layer, from the input to the output. */
  readonly sizes: readonly number[];
  readonly activation: Activation;
  /** Layer by layer and unit by unit: the weights of a unit, then its bias. */
  readonly parameters: Float64Array;
  /** The sum of every `backward` since it was last cleared, laid out like `parameters`. */
  readonly gradient: Float64Array;
  private readonly values: Float64Array[];
  private readonly deltas: Float64Array[];

  /** A network of zeros. */
  constructor(sizes: readonly number[], activation: Activation = "tanh") {
    this.sizes = [...sizes];
    this.activation = activation;
    this.parameters = new Float64Array(countParameters(sizes));
    this.gradient = new Float64Array(this.parameters.length);
    this.values = sizes.map((size) => new Float64Array(size));
    this.deltas = sizes.map((size) => new Float64Array(size));
  }

  static fromJSON(json: unknown, place: Place = {}): Mlp {
    const { sizes, activation, parameters } = validate(MLP_JSON, json, place);
    const expected = countParameters(sizes);
    if (parameters.length !== expected) {
      throw new InputError(
        `layers of ${sizes.join(", ")} need ${expected} parameters, not ${parameters.length}`,
        place,
      );
    }
    const network = new Mlp(sizes, activation);
    network.parameters.set(parameters);
    return network;
  }

  toJSON(): MlpJson {
    const { sizes, activation, parameters } = this;
    return { version: FORMAT_VERSION, sizes: [...sizes], activation, parameters: [...parameters] };
  }

  /** Draws weights that keep the variance level from layer to layer; `outputGain` scales the last layer's. */
  randomize(random: Random, outputGain = 1): this {
    const { sizes, parameters } = this;
    const hiddenGain = this.activation === "relu" ? Math.SQRT2 : 1;
    let at = 0;
    for (let layer = 1; layer < sizes.length; layer++) {
      const deviation = (layer === sizes.length - 1 ? outputGain : hiddenGain) / Math.sqrt(sizes[layer - 1]);
      for (let unit = 0; unit < sizes[layer]; unit++) {
        for (let source = 0; source < sizes[layer - 1]; source++) parameters[at++] = random.normal(0, deviation);
        parameters[at++] = 0;
      }
    }
    return this;
  }

  /** The output, in a buffer that the next call overwrites. */
  forward(input: ArrayLike<number>): Float64Array {
    const { parameters, values } = this;
    if (input.length !== values[0].length) throw new RangeError(`expected ${values[0].length} inputs`);
    values[0].set(input);
    const last = values.length - 1;
    const isTanh = this.activation === "tanh";
    let at = 0;
    for (let layer = 1; layer <= last; layer++) {
      const below = values[layer - 1];
      const units = values[layer];
      const width = below.length;
      for (let unit = 0; unit < units.length; unit++) {
        let total = parameters[at + width];
        for (let source = 0; source < width; source++) total += parameters[at + source] * below[source];
        at += width + 1;
        if (layer === last) units[unit] = total;
        else units[unit] = isTanh ? Math.tanh(total) : Math.max(0, total);
      }
    }
    return values[last];
  }

  /** Adds to `gradient` the derivative of a loss at the latest `forward`, given its derivative by each output. */
  backward(outputGradient: ArrayLike<number>): void {
    const { parameters, gradient, values, deltas } = this;
    const last = values.length - 1;
    if (outputGradient.length !== values[last].length) throw new RangeError(`expected ${values[last].length} outputs`);
    deltas[last].set(outputGradient);
    const isTanh = this.activation === "tanh";
    let at = parameters.length;
    for (let layer = last; layer >= 1; layer--) {
      const below = values[layer - 1];
      const belowDeltas = deltas[layer - 1].fill(0);
      const width = below.length;
      for (let unit = values[layer].length - 1; unit >= 0; unit--) {
        at -= width + 1;
        const delta = deltas[layer][unit];
        if (delta === 0) continue;
        gradient[at + width] += delta;
        for (let source = 0; source < width; source++) gradient[at + source] += delta * below[source];
        // Nothing reads the derivative by the input.
        if (layer === 1) continue;
        for (let source = 0; source < width; source++) belowDeltas[source] += delta * parameters[at + source];
      }
      if (layer === 1) return;
      for (let source = 0; source < width; source++) {
        belowDeltas[source] *= isTanh ? 1 - below[source] * below[source] : Math.sign(below[source]);
      }
    }
  }
}

/** Anything that Adam can tune: an {@link Mlp}, or a bare pair of arrays. */
export interface Trainable {
  readonly parameters: Float64Array;
  readonly gradient: Float64Array;
}

const MEAN_DECAY = 0.9;
const SQUARE_DECAY = 0.999;
const EPSILON = 1e-8;

/** The Adam optimiser of Kingma and Ba. It minimises. */
export class Adam {
  private readonly target: Trainable;
  private readonly mean: Float64Array;
  private readonly square: Float64Array;
  private steps = 0;

  constructor(target: Trainable) {
    this.target = target;
    this.mean = new Float64Array(target.parameters.length);
    this.square = new Float64Array(target.parameters.length);
  }

  /** Steps against the summed gradient, first shortened to `maxNorm` if it is longer, then clears it. */
  step(learningRate: number, maxNorm: number = Number.POSITIVE_INFINITY): void {
    const { mean, square } = this;
    const { parameters, gradient } = this.target;
    const norm = Math.sqrt(gradient.reduce((total, value) => total + value * value, 0));
    const scale = norm > maxNorm ? maxNorm / norm : 1;
    this.steps += 1;
    const meanBias = 1 - MEAN_DECAY ** this.steps;
    const squareBias = 1 - SQUARE_DECAY ** this.steps;
    for (let at = 0; at < parameters.length; at++) {
      const slope = gradient[at] * scale;
      mean[at] = MEAN_DECAY * mean[at] + (1 - MEAN_DECAY) * slope;
      square[at] = SQUARE_DECAY * square[at] + (1 - SQUARE_DECAY) * slope * slope;
      parameters[at] -= (learningRate * mean[at]) / meanBias / (Math.sqrt(square[at] / squareBias) + EPSILON);
    }
    gradient.fill(0);
  }
}
