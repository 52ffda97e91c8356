import type { Knobs } from "../../design/boundary/knobs.ts";
import { solveResult } from "../episode/play.ts";
import type { Result } from "../episode/result.ts";
import { type Design, knobDesign } from "../spaces/design.ts";
import { KNOB_MOVES, KNOB_NAMES, type KnobName } from "../spaces/knobs.ts";
import type { Action } from "../spaces/space.ts";
import type { Task } from "../tasks/task.ts";
import type { Estimates } from "./estimates.ts";

export interface Route {
  design: Design;
  /** A shortest way there from the start. */
  moves: Action[];
}

export interface BestDesign extends Route {
  /** From the real solver, at high fidelity. */
  result: Result;
}

const MAX_SOLVES = 12;

/** Every design of a `knobs-v1` task that leaves enough budget for a submit. */
export function submittableDesigns(task: Task): Iterable<Route> {
  // Knobs move independently, so a design's distance is the sum of its knobs' distances.
  const ways = KNOB_NAMES.map((knob) => [...waysAlong(task, knob)]);
  const knobs = { ...(task.start.knobs as Knobs) };
  function* choose(index: number, moves: Action[]): Generator<Route> {
    for (const [value, more] of ways[index]) {
      if (moves.length + more.length >= task.budget) continue;
      knobs[KNOB_NAMES[index]] = value;
      if (index + 1 < ways.length) yield* choose(index + 1, moves.concat(more));
      else yield { design: knobDesign(knobs, task.start.fieldPeriods), moves: moves.concat(more) };
    }
  }
  return choose(0, []);
}

/** The fewest moves to each value of one knob. */
function waysAlong({ start, space }: Task, knob: KnobName): Map<number, Action[]> {
  const knobs = start.knobs as Knobs;
  const ways = new Map<number, Action[]>([[knobs[knob], []]]);
  for (const [value, moves] of ways) {
    const design = knobDesign({ ...knobs, [knob]: value }, start.fieldPeriods);
    for (const move of KNOB_MOVES.filter(({ parameter }) => parameter === knob)) {
      const next = space.move(design, move)?.design.knobs?.[knob] ?? value;
      if (!ways.has(next)) ways.set(next, [...moves, move]);
    }
  }
  return ways;
}

/** Solves the most promising designs until none promises more than the best one solved. Undefined if none scores. */
export async function findBestDesign(estimates: Estimates): Promise<BestDesign | undefined> {
  const { task, physics } = estimates;
  const candidates: BestDesign[] = [];
  for (const { design, moves } of submittableDesigns(task)) {
    const result = estimates.guess({ design, fidelity: "high" });
    if (result.score > 0) candidates.push({ design, moves, result });
  }
  candidates.sort((a, b) => b.result.score - a.result.score);
  let best = candidates.find(({ result }) => estimates.isReal(result));
  for (const candidate of candidates.slice(0, MAX_SOLVES)) {
    if (candidate.result.score <= (best?.result.score ?? 0)) break;
    const result = await solveResult(physics, task, { design: candidate.design, fidelity: "high" });
    if (result.score > (best?.result.score ?? 0)) best = { ...candidate, result };
  }
  return best;
}
