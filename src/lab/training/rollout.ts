import type { Mlp } from "../../numeric/mlp.ts";
import type { Random } from "../../numeric/random.ts";
import { featuresOf } from "../agents/policy.ts";
import { advanceWith, type Episode, type Solve, startEpisode } from "../episode/episode.ts";
import { readingsOf } from "../episode/readings.ts";
import { type Result, resultOf } from "../episode/result.ts";
import type { Model } from "../physics/model.ts";
import type { Reward } from "../rewards/reward.ts";
import { KNOB_ACTIONS } from "../spaces/knobs.ts";
import type { Task } from "../tasks/task.ts";

/** One decision, with what it turned out to be worth. */
export interface Decision {
  features: number[];
  action: number;
  /** The chance that the policy gave the action. */
  chance: number;
  value: number;
  advantage: number;
}

export const VALUE_OUTPUT: number = KNOB_ACTIONS.length;
/** How far an advantage looks along the episode before it trusts the value estimate. Nothing is discounted. */
const TRACE_DECAY = 0.8;

/** The softmax of a network's action outputs. */
export function chancesOf(outputs: Float64Array): number[] {
  let highest = outputs[0];
  for (let action = 1; action < VALUE_OUTPUT; action++) highest = Math.max(highest, outputs[action]);
  const weights = KNOB_ACTIONS.map((_, action) => Math.exp(outputs[action] - highest));
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => weight / total);
}

export interface RolloutSettings {
  network: Mlp;
  model: Model;
  reward: Reward;
  /** Brings returns to about 1, whichever reward pays them. */
  rewardScale: number;
  random: Random;
}

/** Plays one episode on the model, drawing each action by its chance. */
export function rollOut(task: Task, settings: RolloutSettings): { episode: Episode; decisions: Decision[] } {
  const { network, model, reward, rewardScale, random } = settings;
  const resultFor = ({ design, fidelity }: Solve): Result =>
    resultOf(task.problem, design, fidelity, model(design, fidelity));
  let episode = startEpisode(task, reward, resultFor({ design: task.start, fidelity: "low" }));
  const decisions: Decision[] = [];
  const rewards: number[] = [];
  while (!episode.position.ending) {
    const features = featuresOf(readingsOf(episode));
    const outputs = network.forward(features);
    const chances = chancesOf(outputs);
    const action = draw(chances, random);
    decisions.push({ features, action, chance: chances[action], value: outputs[VALUE_OUTPUT], advantage: 0 });
    episode = advanceWith(episode, KNOB_ACTIONS[action], resultFor);
    rewards.push(rewardScale * (episode.step?.paid ?? 0));
  }
  for (let step = decisions.length - 1; step >= 0; step--) {
    const next = decisions[step + 1];
    const ahead = next ? next.value + TRACE_DECAY * next.advantage : 0;
    decisions[step].advantage = rewards[step] + ahead - decisions[step].value;
  }
  return { episode, decisions };
}

function draw(chances: number[], random: Random): number {
  let left = random.uniform();
  for (const [action, chance] of chances.entries()) {
    left -= chance;
    if (left < 0) return action;
  }
  return chances.length - 1;
}
