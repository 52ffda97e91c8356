import { advance, type Episode, solveFor, startEpisode } from "../episode/episode.ts";
import type { Result } from "../episode/result.ts";
import type { Reward } from "../rewards/reward.ts";
import { KNOB_ACTIONS } from "../spaces/knobs.ts";
import type { Action } from "../spaces/space.ts";
import type { Estimates } from "./estimates.ts";

export interface Search {
  /** The ended episode with the highest estimated return. */
  best: Episode;
  states: number;
  /** False if some step had more states than the search keeps. */
  isComplete: boolean;
}

/** The incomplete run too, since a reward might pay for it. */
const ACTIONS: readonly Action[] = [...KNOB_ACTIONS, { intent: "run" }];
/** How far past its width a step may grow between two prunings. */
const SLACK = 1.5;
/** A longer plan must earn more than rounding to displace a shorter one. */
export const RETURN_TOLERANCE = 1e-9;

/**
 * Tries every action from every state, step by step. Of the plans that reach the same position at the same step,
 * only the richest goes on, which loses nothing unless the reward reads `revisit`.
 */
export function searchPlans(
  estimates: Estimates,
  reward: Reward,
  width: number,
  onStates?: (count: number) => void,
): Search {
  const { task } = estimates;
  const resultAfter = rememberingMoves(estimates);
  const keyOf = positionKeys();
  let layer = [startEpisode(task, reward, estimates.resultFor({ design: task.start, fidelity: "low" }))];
  let best: Episode | undefined;
  let states = 0;
  let isComplete = true;
  const keepRichest = (episodes: Map<string, Episode>): void => {
    if (episodes.size <= width) return;
    isComplete = false;
    const ranked = [...episodes].sort(([, a], [, b]) => b.totalReward - a.totalReward);
    for (const [key] of ranked.slice(width)) episodes.delete(key);
  };
  while (layer.length > 0) {
    const next = new Map<string, Episode>();
    for (const episode of layer) {
      for (let index = 0; index < ACTIONS.length; index++) {
        const after = advance(episode, ACTIONS[index], resultAfter(episode, index));
        if (after.position.ending) {
          if (!best || after.totalReward > best.totalReward + RETURN_TOLERANCE) best = after;
          continue;
        }
        const key = keyOf(after);
        if (after.totalReward > (next.get(key)?.totalReward ?? Number.NEGATIVE_INFINITY)) next.set(key, after);
      }
      if (next.size > SLACK * width) keepRichest(next);
      states += 1;
      onStates?.(states);
    }
    keepRichest(next);
    layer = [...next.values()];
  }
  return { best: best as Episode, states, isComplete };
}

/** Where a run or a submit leads depends on the current design alone, and millions of plans share each design. */
function rememberingMoves(estimates: Estimates): (episode: Episode, index: number) => Result | undefined {
  const known = new Map<Result, (Result | undefined)[]>();
  const resultAfter = (episode: Episode, action: Action): Result | undefined => {
    const solve = solveFor(episode, action);
    return solve && estimates.resultFor(solve);
  };
  return (episode, index) => {
    if (ACTIONS[index].intent === "restore_best") return resultAfter(episode, ACTIONS[index]);
    const { current } = episode.position;
    let results = known.get(current);
    if (!results) {
      results = ACTIONS.map((action) => resultAfter(episode, action));
      known.set(current, results);
    }
    return results[index];
  };
}

function positionKeys(): (episode: Episode) => string {
  const ids = new Map<Result | undefined, number>();
  const idOf = (result: Result | undefined): number => ids.get(result) ?? ids.set(result, ids.size).size - 1;
  return ({ position }) =>
    `${idOf(position.current)} ${idOf(position.lastSolved)} ${idOf(position.best)} ${position.stalls}`;
}
