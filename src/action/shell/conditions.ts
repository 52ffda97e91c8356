import type { Case, If, TestCommand, TestExpression } from "unbash";
import { globLanguage } from "../text/glob.ts";
import { isKnown, mayBe, mayContain, show, type Text } from "../text/text.ts";
import { type Context, evaluatesUnknown, needsBash, unsupported } from "./context.ts";
import { either, type Outcome, success, thenRun } from "./outcome.ts";
import type { State } from "./state.ts";
import { type Expander, withExpansions } from "./words/expander.ts";

const ARITHMETIC_COMPARISON = /^-(eq|ne|lt|le|gt|ge)$/;
const MAX_PATTERN_LENGTH = 256;

export function runIf(node: If, state: State, context: Context): Outcome[] {
  const { interpreter } = context.session;
  const done: Outcome[] = [];
  let untaken = success(state);
  for (const branch of [node, ...node.elif]) {
    const tested = thenRun(untaken, context, (start) =>
      interpreter.runNode(branch.clause, start, { ...context, isCondition: true }),
    );
    const taken = tested.filter((outcome) => outcome.succeeded || outcome.jump);
    done.push(...thenRun(taken, context, (start) => interpreter.runNode(branch.then, start, context)));
    untaken = tested.filter((outcome) => !outcome.succeeded && !outcome.jump);
  }
  return [
    ...done,
    ...thenRun(untaken, context, (start) =>
      node.else ? interpreter.runNode(node.else, start, context) : success(start),
    ),
  ];
}

export function runCase({ word, items }: Case, state: State, context: Context): Outcome[] {
  return withExpansions(state, context, (expander) => {
    const subject = expander.text(word);
    const { variables } = expander.state;
    const patterns = items.map((item) => item.pattern.map((pattern) => expander.pattern(pattern)));
    if (expander.state.variables !== variables) unsupported(context, "an assignment inside a case pattern");

    const done: Outcome[] = [];
    let unmatched = success(expander.state);
    let fallen: Outcome[] = [];
    for (const [index, { body, terminator }] of items.entries()) {
      const entering = patterns[index].some((pattern) => mayMatch(subject, pattern))
        ? [...unmatched, ...fallen]
        : fallen;
      const ran = thenRun(entering, context, (start) => context.session.interpreter.runNode(body, start, context));
      const isSure = patterns[index].some(
        (pattern) => pattern === "*" || (isKnown(subject) && /^\w+$/.test(subject) && pattern === subject),
      );
      if (isSure) unmatched = [];
      fallen = terminator === ";&" ? ran : [];
      if (terminator === ";;&") unmatched = [...unmatched, ...ran];
      else if (terminator !== ";&") done.push(...ran);
    }
    return [...done, ...unmatched, ...fallen];
  });
}

function mayMatch(subject: Text, pattern: Text): boolean {
  return !isKnown(pattern) || pattern.length > MAX_PATTERN_LENGTH || mayBe(subject, globLanguage(pattern, true));
}

export function runTest({ expression }: TestCommand, state: State, context: Context): Outcome[] {
  needsBash(context, "[[ … ]]");
  return withExpansions(state, context, (expander) => {
    expandTest(expression, expander);
    // Which operands are reached is not tracked.
    if (expander.state.variables !== state.variables) unsupported(context, "an assignment inside [[ … ]]");
    return either(expander.state);
  });
}

function expandTest(expression: TestExpression, expander: Expander): void {
  switch (expression.type) {
    case "TestUnary": {
      const operand = expander.text(expression.operand);
      if (expression.operator === "-v" && mayContain(operand, "[")) {
        evaluatesUnknown(expander.context, `-v evaluates any subscript in ${show(operand)}, which could run a command`);
      }
      return;
    }
    case "TestBinary":
      for (const word of [expression.left, expression.right]) {
        const operand = expander.text(word);
        if (ARITHMETIC_COMPARISON.test(expression.operator)) expander.evaluate(operand);
      }
      return;
    case "TestLogical":
      for (const operand of expression.operands) expandTest(operand, expander);
      return;
    case "TestNot":
      expandTest(expression.operand, expander);
      return;
    case "TestGroup":
      expandTest(expression.expression, expander);
      return;
    default:
      unsupported(expander.context, `the test ${(expression as { type: string }).type}`);
  }
}
