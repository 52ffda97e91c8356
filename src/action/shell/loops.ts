import type { ArithmeticFor, CompoundList, For, While } from "unbash";
import { isMany, single, type Text } from "../text/text.ts";
import { type Context, needsBash, nested, unsupported } from "./context.ts";
import { chargedKey, distinctStates, either, type Outcome, success, thenRun } from "./outcome.ts";
import type { State } from "./state.ts";
import { assign, isVariableName } from "./variables.ts";
import { withExpansions } from "./words/expander.ts";

/** Passes followed exactly before the variables that keep changing are forgotten. */
const EXACT_PASSES = 3;

/** The outcomes of one pass: those that go round again have no jump. */
type Pass = (state: State, context: Context) => Outcome[];

const LEAVE_LOOP = { kind: "break", levels: 1 } as const;

export function runWhile({ kind, clause, body }: While, state: State, context: Context): Outcome[] {
  const { interpreter } = context.session;
  const pass: Pass = (start, inner) => {
    const tested = interpreter.runNode(clause, start, { ...inner, isCondition: true });
    const sorted = tested.map((outcome) =>
      !outcome.jump && outcome.succeeded !== (kind === "while") ? { ...outcome, jump: LEAVE_LOOP } : outcome,
    );
    return continued(thenRun(sorted, inner, (entered) => interpreter.runNode(body, entered, inner)));
  };
  return finish(repeat([state], pass, inLoop(context)).left);
}

export function runFor({ name, wordlist, body }: For, state: State, context: Context): Outcome[] {
  if (!isVariableName(name.text)) unsupported(context, `the loop variable ${name.text}`);
  const inner = inLoop(context);
  const passOver =
    (items: readonly Text[]): Pass =>
    (start, during) =>
      items.flatMap((item) => runBody(body, assign(start, name.text, single(item), during), during));

  return withExpansions(state, context, (expander) => {
    const items = wordlist ? wordlist.flatMap((word) => expander.fields(word)) : state.args.slice(1);
    const left: Outcome[] = [];
    let states = [expander.state];
    for (const group of groupsOf(items)) {
      if (isMany(group[0])) {
        const reached = repeat(states, passOver(group), inner);
        left.push(...reached.left);
        states = reached.states;
      } else {
        const outcomes = distinctStates(states, inner).flatMap((start) => passOver(group)(start, inner));
        left.push(...outcomes.filter((outcome) => outcome.jump));
        states = outcomes.filter((outcome) => !outcome.jump).map((outcome) => outcome.state);
      }
    }
    return [...distinctStates(states, inner).flatMap(either), ...finish(left)];
  });
}

/** Each single item alone, and neighbouring items of unknown number together, since they may come in any order. */
function groupsOf(items: readonly Text[]): Text[][] {
  const groups: Text[][] = [];
  for (const item of items) {
    const last = groups.at(-1);
    if (last && isMany(item) && isMany(last[0])) last.push(item);
    else groups.push([item]);
  }
  return groups;
}

export function runArithmeticFor(node: ArithmeticFor, state: State, context: Context): Outcome[] {
  needsBash(context, "for ((…))");
  const header = /^for\s*\(\(([^;]*);([^;]*);([^;]*?)\)\)[\s;]*(do|\{)\s*$/.exec(
    context.source.slice(node.pos, node.body.pos),
  );
  if (!header) {
    unsupported(context, "this form of for ((…))");
    return either(state);
  }
  const [, initialize, test, update] = header;
  const evaluate = (expression: string, start: State): Outcome[] =>
    withExpansions(start, context, (expander) => {
      expander.arithmetic(expression);
      return success(expander.state);
    });
  const pass: Pass = (start, inner) => {
    const tested = evaluate(test, start);
    const passed = thenRun(tested, inner, (entered) => runBody(node.body, entered, inner));
    const updated = thenRun(passed, inner, (next) => evaluate(update, next));
    return [...tested.map((outcome) => ({ jump: LEAVE_LOOP, ...outcome })), ...updated];
  };
  return thenRun(evaluate(initialize, state), context, (start) => finish(repeat([start], pass, inLoop(context)).left));
}

function inLoop(context: Context): Context {
  return nested(context, { loopDepth: context.loopDepth + 1, repeats: true });
}

function runBody(body: CompoundList, state: State, context: Context): Outcome[] {
  return continued(context.session.interpreter.runNode(body, state, context));
}

function continued(outcomes: readonly Outcome[]): Outcome[] {
  return outcomes.map((outcome) =>
    outcome.jump?.kind === "continue" && outcome.jump.levels === 1 ? { ...outcome, jump: undefined } : outcome,
  );
}

/** What the jumps out of a loop mean one level up. */
function finish(left: readonly Outcome[]): Outcome[] {
  return left.flatMap((outcome) => {
    const { jump } = outcome;
    if (jump?.kind !== "break" && jump?.kind !== "continue") return outcome;
    return jump.levels === 1 ? either(outcome.state) : { ...outcome, jump: { ...jump, levels: jump.levels - 1 } };
  });
}

/** Runs passes until no new state turns up, which covers any number of them. */
function repeat(starts: readonly State[], pass: Pass, context: Context): { states: State[]; left: Outcome[] } {
  const inner = { ...context, isUnordered: true };
  const input = context.stdin.stream;
  const seen = new Map<string, State>();
  const left: Outcome[] = [];
  let frontier = distinctStates(starts, inner);
  for (let passes = 1; frontier.length > 0; passes++) {
    for (const state of frontier) seen.set(chargedKey(state, inner), state);
    const outcomes = frontier.flatMap((state) => pass(state, inner));
    left.push(...outcomes.filter((outcome) => outcome.jump));
    const isNew = (state: State): boolean => !seen.has(chargedKey(state, inner));
    frontier = distinctStates(
      outcomes.filter((outcome) => !outcome.jump).map((outcome) => outcome.state),
      inner,
    ).filter(isNew);
    if (passes >= EXACT_PASSES && frontier.length > 0)
      frontier = distinctStates([...seen.values(), ...frontier], inner, 0).filter(isNew);
  }
  // If a pass changed what is known of the input, a later pass reads something else.
  return context.stdin.stream === input ? { states: [...seen.values()], left } : repeat(starts, pass, context);
}
