import { InputError } from "../../core/errors.ts";
import type { Knobs } from "../../design/boundary/knobs.ts";
import { type Episode, stepsOf, submitted } from "../episode/episode.ts";
import { beginEpisode, solveResult, takeAction } from "../episode/play.ts";
import type { Model } from "../physics/model.ts";
import type { Physics } from "../physics/physics.ts";
import type { Reward } from "../rewards/reward.ts";
import type { Action } from "../spaces/space.ts";
import type { Task } from "../tasks/task.ts";
import { findBestDesign } from "./best-design.ts";
import { Estimates } from "./estimates.ts";
import { RETURN_TOLERANCE, searchPlans } from "./search.ts";

/** A plan as the real solver played it. */
export interface PlayedPlan {
  actions: Action[];
  return: number;
  submitted: boolean;
  /** At high fidelity, and 0 without a submit. */
  score: number;
}

export interface RewardAudit {
  reward: string;
  /** Whether the most profitable plan earns more than the plan for the best design, with a lower score. */
  farmable: boolean;
  most_profitable: PlayedPlan;
  /** The shortest plan that submits the best design; null if none was found feasible. */
  best_design_plan: PlayedPlan | null;
  states: number;
  /** False if the search had to drop states. */
  complete: boolean;
}

export interface LabAudit {
  task: string;
  best_design: { params: Knobs; score: number } | null;
  rewards: RewardAudit[];
}

export interface AuditSettings {
  task: Task;
  rewards: readonly Reward[];
  model: Model;
  /** The most states kept at one step. */
  width?: number;
  onProgress?: (status: string) => void;
}

export const DEFAULT_WIDTH = 400_000;
const MAX_ROUNDS = 4;
/** A replay further than this share below its estimate shows that the model misled the search. */
const TRUSTED_SHORTFALL = 0.005;

export async function auditRewards(physics: Physics, settings: AuditSettings): Promise<LabAudit> {
  const { task, rewards, model } = settings;
  if (task.space.id !== "knobs-v1") throw new InputError("env: only the plans of knobs-v1 can be searched");
  const estimates = new Estimates(task, model, physics);
  await findBestDesign(estimates);
  const searches = [];
  for (const reward of rewards) searches.push({ reward, ...(await findMostProfitable(estimates, reward, settings)) });
  // Again, since a plan's replay may have found a better design.
  const best = await findBestDesign(estimates);

  const audits: RewardAudit[] = [];
  for (const { reward, plan, states, complete } of searches) {
    const honest = best ? await play(estimates, reward, [...best.moves, { intent: "submit" }]) : null;
    const earnsMore = !honest || plan.return > honest.return + RETURN_TOLERANCE;
    audits.push({
      reward: reward.name,
      farmable: earnsMore && plan.score < (honest?.score ?? 0),
      most_profitable: earnsMore ? plan : honest,
      best_design_plan: honest,
      states,
      complete,
    });
  }
  const bestDesign = best ? { params: best.design.knobs as Knobs, score: best.result.score } : null;
  return { task: task.name, best_design: bestDesign, rewards: audits };
}

/** Searches on the estimates and replays the winner. Where the replay disappoints, it has corrected them: repeat. */
async function findMostProfitable(
  estimates: Estimates,
  reward: Reward,
  { width = DEFAULT_WIDTH, onProgress }: AuditSettings,
): Promise<{ plan: PlayedPlan; states: number; complete: boolean }> {
  let plan: PlayedPlan | undefined;
  for (let round = 1; ; round++) {
    const search = searchPlans(estimates, reward, width, (states) => onProgress?.(`${reward.name}: ${states} states`));
    const played = await play(estimates, reward, actionsOf(search.best));
    if (!plan || played.return > plan.return) plan = played;
    const promised = search.best.totalReward;
    if (round === MAX_ROUNDS || plan.return >= promised - TRUSTED_SHORTFALL * Math.abs(promised)) {
      return { plan, states: search.states, complete: search.isComplete };
    }
  }
}

async function play({ physics, task }: Estimates, reward: Reward, actions: Action[]): Promise<PlayedPlan> {
  let episode = await beginEpisode(physics, task, reward);
  for (const action of actions) episode = await takeAction(physics, episode, action);
  const design = submitted(episode)?.design;
  const score = design ? (await solveResult(physics, task, { design, fidelity: "high" })).score : 0;
  return { actions, return: episode.totalReward, submitted: design !== undefined, score };
}

function actionsOf(episode: Episode): Action[] {
  return stepsOf(episode).map(({ transition }) => transition.action);
}
