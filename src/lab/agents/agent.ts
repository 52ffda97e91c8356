import { Random } from "../../numeric/random.ts";
import type { Observation } from "../episode/observation.ts";
import { KNOB_ACTIONS, KNOB_MOVES } from "../spaces/knobs.ts";
import type { Action, ActionSpace } from "../spaces/space.ts";

/** Undefined is a reply that held no valid action. It is played as an incomplete run, which costs 1. */
export type Player = (observation: Observation) => Action | undefined | Promise<Action | undefined>;

export interface Agent {
  name: string;
  /** A player for one episode. */
  start(task: string, space: ActionSpace): Player;
}

/** Random moves, then a submit with the last unit of budget. */
export const randomAgent: Agent = {
  name: "random",
  start(task) {
    const random = new Random("random agent", task);
    return ({ budget_remaining }) => (budget_remaining === 1 ? { intent: "submit" } : random.pick(KNOB_MOVES));
  },
};

/** What training starts from: a policy that gives all 26 actions the same chance. */
export const untrainedAgent: Agent = {
  name: "untrained",
  start(task) {
    // The same stream as the random agent's, so that the two share many of their solves.
    const random = new Random("random agent", task);
    return () => random.pick(KNOB_ACTIONS);
  },
};
