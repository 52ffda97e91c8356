import type { Problem } from "../../problems/problem.ts";
import { formatNumber } from "../../verdict.ts";
import { LADDER } from "./ladder.ts";
import { type SearchState, scoreOf } from "./schedule.ts";

/** One line: the time, the submission, and the design that leads the search. */
export function describeSearch(state: SearchState, problem: Problem, minutes: number): string {
  const time = `${(state.seconds / 60).toFixed(1)}/${minutes} min`;
  const accepted = state.accepted.length > 0 ? formatNumber(scoreOf(problem, state.accepted)) : "none";
  const summary = `${time}, ${state.starts} starts, accepted ${accepted}`;
  const leader = state.lanes.find(({ standing }) => standing);
  if (!leader?.standing) return summary;
  const { score, excess } = leader.standing;
  const shortfall = excess > 0 ? `, ${(100 * excess).toPrecision(2)}% off` : "";
  return `${summary}; leading ${score.toPrecision(5)} at order ${LADDER[leader.rung].order}${shortfall}`;
}
