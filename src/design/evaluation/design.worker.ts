import { evaluate } from "./evaluate.ts";
import type { EvaluationTask, TimedEvaluation } from "./evaluator.ts";

export default function run({ request, timeLimitMs }: EvaluationTask): TimedEvaluation {
  const start = performance.now();
  const evaluation = evaluate(request, { timeLimitMs });
  return { evaluation, ms: performance.now() - start };
}
