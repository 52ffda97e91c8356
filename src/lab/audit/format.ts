import { formatTable, printable } from "../../core/terminal.ts";
import { SHORTHAND_LEGEND, shorthand } from "../spaces/shorthand.ts";
import type { LabAudit, PlayedPlan, RewardAudit } from "./audit.ts";

export function formatLabAudit({ task, best_design: best, rewards }: LabAudit): string {
  const knobs = Object.entries(best?.params ?? {}).map(([name, value]) => `${name} ${value}`);
  return [
    best
      ? `Task ${task}. The best design found scores ${best.score.toFixed(4)}: ${knobs.join(", ")}.`
      : `Task ${task}. No feasible design was found, so no reward can be judged on it.`,
    ...rewards.map(formatReward),
    `Every return and score is from the real solver.\nMoves: ${SHORTHAND_LEGEND}.`,
  ].join("\n\n");
}

function formatReward(audit: RewardAudit): string {
  const { farmable, most_profitable: profitable, best_design_plan: honest, states, complete } = audit;
  const row = (label: string, plan: PlayedPlan): string[] => [
    label,
    `return ${plan.return.toFixed(4)}`,
    plan.submitted ? `score ${plan.score.toFixed(4)}` : "never submits",
    plan.actions.map(shorthand).join(" "),
  ];
  const rows = [row("most profitable", profitable), ...(honest ? [row("best design", honest)] : [])];
  const reach = `${states} states searched${complete ? "" : "; more were dropped, see --width"}`;
  const heading = `${printable(audit.reward)}: ${farmable ? "FARMABLE" : "no farming found"} (${reach})`;
  return [heading, ...formatTable(rows).map((line) => `  ${line}`)].join("\n");
}
