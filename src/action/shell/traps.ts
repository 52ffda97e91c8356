import { type Context, Input, nested, unsupported } from "./context.ts";
import { chargedKey, type Outcome } from "./outcome.ts";

/** A handler can run after any command, so it is interpreted in each state that the shell passes through. */
export function runTraps(outcomes: readonly Outcome[], context: Context): void {
  if (context.isInTrap) return;
  for (const state of new Set(outcomes.map((outcome) => outcome.state))) {
    if (state.traps.length === 0) continue;
    context.stdin.spoil();
    if (context.isCaptured) unsupported(context, "a trap in a command whose output is read");
    const handler = nested(context, {
      isInTrap: true,
      isUnordered: true,
      repeats: true,
      isCondition: true,
      loopDepth: 0,
      stdin: new Input(),
    });
    for (const { script, isExitOnly } of state.traps) {
      const ends = context.session.interpreter.runText(script, state, handler);
      const isLast = ({ jump }: Outcome): boolean => isExitOnly || (jump?.kind === "exit" && state.traps.length === 1);
      const changesShell = (end: Outcome): boolean =>
        (end.jump && end.jump.kind !== "exit") || chargedKey(end.state, context) !== chargedKey(state, context);
      if (ends.some((end) => !isLast(end) && changesShell(end)))
        unsupported(context, "a signal handler that changes the shell's state");
    }
  }
}
