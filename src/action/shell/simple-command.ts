import type { Assignment, Command } from "unbash";
import { concat, isKnown, many, type Text } from "../text/text.ts";
import { applyAssignment } from "./builtins/declarations.ts";
import { type Context, needsBash, unsupported } from "./context.ts";
import { dispatch, isBuiltin } from "./dispatch.ts";
import { mapStates, type Outcome, printingUnknown } from "./outcome.ts";
import { withRedirects } from "./redirects.ts";
import { type State, unknownVariable } from "./state.ts";
import { runTraps } from "./traps.ts";
import { anyElement, isVariableName, lookUp, store, update } from "./variables.ts";
import { type Expander, withExpansions } from "./words/expander.ts";

/** After these, an assignment in front of the command may last, or act only in part. */
const KEEPS_ASSIGNMENTS = /^(export|readonly|declare|typeset|local|unset|cd|pushd|popd)$/;

export function runSimpleCommand(node: Command, state: State, context: Context): Outcome[] {
  const outcomes = withExpansions(state, context, (expander) => runExpanded(node, expander));
  runTraps(outcomes, context);
  return outcomes.map((outcome) => {
    const endsShell = !outcome.succeeded && !outcome.jump && outcome.state.exitsOnError && !context.isCondition;
    return endsShell && state.exitsOnError ? { ...outcome, jump: { kind: "exit" } } : outcome;
  });
}

function runExpanded(node: Command, expander: Expander): Outcome[] {
  const assignments = node.prefix.filter((item) => item.type === "Assignment");
  const arrays = new Map<string, readonly Text[]>();
  const words = [...(node.name ? [node.name] : []), ...node.args].flatMap((arg) => {
    if (arg.type === "Word") return expander.fields(arg);
    const value = assignedValue(arg, expander);
    if (arg.index || (Array.isArray(value) && arrays.has(arg.name)))
      unsupported(expander.context, `the declaration ${arg.text}`);
    if (Array.isArray(value)) arrays.set(arg.name, value);
    return concat(arg.name, arg.append ? "+=" : "=", Array.isArray(value) ? "" : value);
  });
  if (words.length === 0) return runAssignments(node, assignments, expander);

  const { context: outer } = expander;
  const run = (state: State, context: Context): Outcome[] => {
    // The assignments are expanded with the command's input still the shell's own.
    expander.state = state;
    for (const assignment of assignments) {
      perform(assignment, expander);
      expander.state = update(expander.state, assignment.name, { isExported: true }, outer);
    }
    const during = expander.state;
    const outcomes = dispatch(words, { arrays, site: node, state: during, context });
    if (assignments.length === 0) return outcomes;
    const [name] = words;
    const isInShell = isBuiltin(name) || (isKnown(name) && state.functions.has(name));
    const mayLast = isInShell && (context.dialect === "sh" || KEEPS_ASSIGNMENTS.test(String(name)));
    if (mayLast && name !== "read") unsupported(context, `an assignment in front of ${name}`);
    return mapStates(outcomes, (after) =>
      assignments.reduce((restored, { name: variable }) => {
        const isUntouched = after.variables.get(variable) === during.variables.get(variable);
        return store(
          restored,
          variable,
          isUntouched ? state.variables.get(variable) : unknownVariable(variable),
          context,
        );
      }, after),
    );
  };
  return withRedirects(node.redirects, expander, run, words.includes("exec"));
}

/** A command with no name: its assignments last, and its status is that of the last substitution. */
function runAssignments(node: Command, assignments: readonly Assignment[], expander: Expander): Outcome[] {
  const { context } = expander;
  if (
    assignments.length > 0 &&
    node.redirects.some((redirect) => redirect.type === "HereDoc" || redirect.target?.parts)
  ) {
    unsupported(context, "an assignment beside a redirection that is expanded");
  }
  for (const assignment of assignments) perform(assignment, expander);
  return withRedirects(node.redirects, expander, (state) => {
    const { maySucceed = true, mayFail = false } = expander.lastSubstitution ?? {};
    // `$(< file)` prints the file.
    const printed = node.redirects.length > 0 ? printingUnknown(state, context) : state;
    if (node.redirects.length > 0 && context.isCaptured) context.stdin.spoil();
    return [true, false]
      .filter((succeeded) => (succeeded ? maySucceed : mayFail))
      .map((succeeded) => ({ state: printed, succeeded }));
  });
}

function assignedValue({ value, text }: Assignment, expander: Expander): Text | Text[] {
  if (value.type === "Word") return expander.text(value, "value");
  if (value.elements.some((element) => element.text.startsWith("[")))
    unsupported(expander.context, `the subscripts in ${text}`);
  return value.elements.flatMap((element) => expander.fields(element));
}

function perform(assignment: Assignment, expander: Expander): void {
  const { name, index, append = false } = assignment;
  const { context } = expander;
  const value = assignedValue(assignment, expander);
  if (!isVariableName(name)) unsupported(context, `the assignment ${assignment.text}`);
  if (!index) {
    expander.state = applyAssignment(expander.state, name, value, append, context);
    return;
  }
  needsBash(context, "an array");
  expander.number(index.text);
  // Positions are not tracked once one is assigned on its own, since the array may now have gaps.
  const { elements } = lookUp(name, expander.state, context);
  const old = anyElement(elements, `$${name}`);
  const added = Array.isArray(value) ? value : [append ? concat(old, value) : value];
  expander.state = update(
    expander.state,
    name,
    { elements: [many(anyElement([old, ...added], `$${name}`))], isArray: true },
    context,
  );
}
