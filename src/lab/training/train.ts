// Proximal policy optimisation (Schulman et al., 2017) on the training tasks, with the fitted model for physics.
import { mean } from "../../core/statistics.ts";
import { Adam, Mlp } from "../../numeric/mlp.ts";
import { Random } from "../../numeric/random.ts";
import { FEATURE_COUNT, OUTPUT_COUNT } from "../agents/policy.ts";
import { type Episode, submitted } from "../episode/episode.ts";
import type { Model } from "../physics/model.ts";
import type { Reward } from "../rewards/reward.ts";
import { taskOf } from "../tasks/task.ts";
import { chancesOf, type Decision, rollOut, VALUE_OUTPUT } from "./rollout.ts";

export interface TrainingSettings {
  model: Model;
  reward: Reward;
  episodes: number;
  seed: number;
  onBatch?: (point: CurvePoint) => void;
}

/** Means over some training episodes, on the model and with exploration. */
export interface CurvePoint {
  episodes: number;
  return: number;
  score: number;
}

const HIDDEN_LAYERS = [64, 64];
const BATCH_EPISODES = 500;
const EPOCHS = 2;
const MINIBATCH = 256;
const LEARNING_RATE = 3e-3;
const CLIP = 0.2;
const ENTROPY_WEIGHT = 0.08;
const VALUE_WEIGHT = 1;
const MAX_GRADIENT_NORM = 1;
const CURVE_POINTS = 20;
const SMALLEST_SPREAD = 1e-8;

export function trainPolicy(settings: TrainingSettings): { network: Mlp; curve: CurvePoint[] } {
  const { model, reward, episodes, seed } = settings;
  const random = new Random("train", seed);
  const network = new Mlp([FEATURE_COUNT, ...HIDDEN_LAYERS, OUTPUT_COUNT], "relu").randomize(random, 0);
  const optimiser = new Adam(network);
  const play = (count: number, rewardScale: number): ReturnType<typeof rollOut>[] =>
    Array.from({ length: count }, () => {
      const task = taskOf({ task: "train", seed: random.integer(Number.MAX_SAFE_INTEGER) });
      return rollOut(task, { network, model, reward, rewardScale, random });
    });
  const largest = Math.max(...play(BATCH_EPISODES, 1).map(({ episode }) => Math.abs(episode.totalReward)));
  const rewardScale = largest > 0 ? 1 / largest : 1;

  const batches: CurvePoint[] = [];
  for (let played = 0; played < episodes; ) {
    // The steps and the exploration both shrink to nothing, so that the policy ends sure of its choices.
    const remaining = 1 - played / episodes;
    const rollouts = play(Math.min(BATCH_EPISODES, episodes - played), rewardScale);
    const decisions = rollouts.flatMap((rollout) => rollout.decisions);
    const spread = Math.sqrt(mean(decisions.map(({ advantage }) => advantage ** 2))) + SMALLEST_SPREAD;
    for (let epoch = 0; epoch < EPOCHS; epoch++) {
      for (const [index, decision] of random.shuffled(decisions).entries()) {
        addGradient(network, decision, spread, ENTROPY_WEIGHT * remaining);
        if ((index + 1) % MINIBATCH === 0) optimiser.step(LEARNING_RATE * remaining, MAX_GRADIENT_NORM);
      }
    }
    played += rollouts.length;
    const point = pointOf(
      played,
      rollouts.map(({ episode }) => episode),
    );
    batches.push(point);
    settings.onBatch?.(point);
  }
  return { network, curve: thin(batches) };
}

const slopes = new Float64Array(OUTPUT_COUNT);

/** Of the clipped policy loss, less an entropy bonus, plus the squared error of the value. */
function addGradient(network: Mlp, decision: Decision, spread: number, entropyWeight: number): void {
  const outputs = network.forward(decision.features);
  const chances = chancesOf(outputs);
  const logs = chances.map((chance) => Math.log(chance + Number.MIN_VALUE));
  const entropy = chances.reduce((total, chance, action) => total - chance * logs[action], 0);
  const advantage = decision.advantage / spread;
  const ratio = chances[decision.action] / decision.chance;
  const isClipped = advantage > 0 ? ratio > 1 + CLIP : ratio < 1 - CLIP;
  const pull = isClipped ? 0 : advantage * ratio;
  for (let action = 0; action < chances.length; action++) {
    const chance = chances[action];
    const slope =
      pull * (chance - Number(action === decision.action)) + entropyWeight * chance * (logs[action] + entropy);
    slopes[action] = slope / MINIBATCH;
  }
  const error = outputs[VALUE_OUTPUT] - decision.value - decision.advantage;
  slopes[VALUE_OUTPUT] = (VALUE_WEIGHT * error) / spread / MINIBATCH;
  network.backward(slopes);
}

function pointOf(episodes: number, ended: Episode[]): CurvePoint {
  return {
    episodes,
    return: mean(ended.map(({ totalReward }) => totalReward)),
    score: mean(ended.map((episode) => submitted(episode)?.score ?? 0)),
  };
}

/** The first batch, which the untrained policy played, then means over even stretches of the rest. */
function thin([first, ...rest]: CurvePoint[]): CurvePoint[] {
  const size = Math.ceil(rest.length / CURVE_POINTS);
  const curve = [first];
  for (let start = 0; start < rest.length; start += size) {
    const stretch = rest.slice(start, start + size);
    curve.push({
      episodes: stretch[stretch.length - 1].episodes,
      return: mean(stretch.map((point) => point.return)),
      score: mean(stretch.map((point) => point.score)),
    });
  }
  return curve;
}
