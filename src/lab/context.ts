import type { LabContext } from "./environment.ts";
import { openLog } from "./episode/log.ts";
import { sharedPhysics } from "./physics/physics.ts";
import { type SolverOptions, SolverPhysics } from "./physics/solver.ts";
import type { Reward } from "./rewards/reward.ts";
import { BUILT_IN_REWARDS, checkReward } from "./rewards/rewards.ts";

export interface LabOptions extends SolverOptions {
  /** A JSON Lines file that each episode is appended to. */
  log?: string;
  /** Rewards of your own, which a reset then picks by name. */
  rewards?: readonly Reward[];
}

export interface OpenContext extends LabContext {
  close(): Promise<void>;
}

/** A lab on the real solver. */
export function openContext(options: LabOptions = {}): OpenContext {
  const rewards = [...BUILT_IN_REWARDS, ...(options.rewards ?? []).map((reward) => checkReward(reward))];
  const log = options.log === undefined ? undefined : openLog(options.log);
  const solver = new SolverPhysics(options);
  return { physics: sharedPhysics(solver), rewards, log, close: () => solver.close() };
}
