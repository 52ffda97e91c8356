import type { ParameterDefaultOperation, ParameterExpansionPart, ParameterSliceOperation } from "unbash";
import { union } from "../../text/language.ts";
import { COUNT } from "../../text/numbers.ts";
import { isMany, join, languageOf, many, mayBe, shaped, single, type Text, unknown } from "../../text/text.ts";
import { evaluatesUnknown, needsBash, unsupported } from "../context.ts";
import { anyElement, assign, elementAt, isVariableName, lookUp } from "../variables.ts";
import type { Expander } from "./expander.ts";
import type { Chunk } from "./fields.ts";
import { changeCase, isPlain, rearranged, removeAffix, replaceMatches } from "./string-operations.ts";

export type Parameter = Pick<ParameterExpansionPart, "text" | "parameter"> & Partial<ParameterExpansionPart>;

interface Value {
  /** None if unset. */
  elements: readonly Text[];
  /** `@` or `*` if the whole list was asked for. */
  list?: string;
  maybeUnset: boolean;
}

/** `$name` and every form of `${…}`. */
export function expandParameter(part: Parameter, isQuoted: boolean, expander: Expander): Chunk[] {
  const { context } = expander;
  const { operation, prefix, text: label } = part;
  const wrap = (text: Text): Chunk[] => [{ kind: isQuoted ? "quoted" : "expanded", text }];
  if (!/^([A-Za-z_]\w*|\d+|[-@*#?$!])$/.test(part.parameter) || (prefix && operation)) {
    unsupported(context, `the expansion ${label}`);
    return wrap(unknown(label));
  }
  const value = parameterValue(part, expander);
  if (prefix === "#") return wrap(shaped(COUNT, label));
  if (prefix === "!") {
    if (part.index && value.list)
      return chunksOf({ ...value, elements: [many(shaped(COUNT, label))] }, isQuoted, expander);
    evaluatesUnknown(context, `${label} expands a variable named at run time, which could run a command`);
    return wrap(unknown(label));
  }
  if (!operation) return chunksOf(value, isQuoted, expander);
  if (operation.type === "Default") return withDefault(part, operation, value, isQuoted, expander);
  if (operation.type !== "Remove") needsBash(context, label);

  const each = (change: (element: Text) => Text): Chunk[] => {
    const elements = value.elements.map((element) =>
      isMany(element) ? many(change(single(element))) : change(element),
    );
    return chunksOf({ ...value, elements }, isQuoted, expander);
  };
  switch (operation.type) {
    case "Remove": {
      const pattern = expander.pattern(operation.operand);
      return each((element) => removeAffix(element, operation.operator, pattern, label));
    }
    case "Replace": {
      const pattern = expander.pattern(operation.pattern);
      const replacement = expander.text(operation.replacement);
      return each((element) => replaceMatches(element, operation.operator, pattern, replacement, label));
    }
    case "CaseModification": {
      const pattern = operation.operand && expander.pattern(operation.operand);
      return each((element) =>
        pattern ? rearranged([element], label) : changeCase(element, operation.operator, label),
      );
    }
    case "Slice":
      return chunksOf(sliced(value, operation, part, expander), isQuoted, expander);
    default:
      unsupported(context, `the expansion ${label}`);
      return wrap(unknown(label));
  }
}

function parameterValue({ parameter, index, text: label }: Parameter, expander: Expander): Value {
  const { state, context } = expander;
  if (index && !isVariableName(parameter)) unsupported(context, `the expansion ${label}`);
  if (parameter === "@" || parameter === "*") {
    return { elements: state.args.slice(1), list: parameter, maybeUnset: state.args.some(isMany) };
  }
  if (/^\d+$/.test(parameter)) return elementValue(state.args, Number(parameter), label, false);
  if (!index) {
    const { elements, isUnknown = false } = lookUp(parameter, state, context);
    return elementValue(elements, 0, label, isUnknown);
  }
  needsBash(context, "an array");
  const isList = index.text === "@" || index.text === "*";
  const position = isList ? undefined : expander.number(index.text);
  const { elements, isUnknown = false } = lookUp(parameter, expander.state, context);
  if (isList)
    return {
      elements: isUnknown ? elements.map(many) : elements,
      list: index.text,
      maybeUnset: isUnknown || elements.some(isMany),
    };
  if (position !== undefined) return elementValue(elements, position, label, isUnknown);
  return { elements: [anyElement(elements, label)], maybeUnset: true };
}

function elementValue(elements: readonly Text[], index: number, label: string, isUnknown: boolean): Value {
  const element = elementAt(elements, index, label);
  return { elements: element === undefined ? [] : [element], maybeUnset: isUnknown || elements.some(isMany) };
}

function chunksOf({ elements, list }: Value, isQuoted: boolean, expander: Expander): Chunk[] {
  const kind = isQuoted ? "quoted" : "expanded";
  if (!list) return [{ kind, text: elements[0] ?? "" }];
  if (list === "*" && isQuoted) return [{ kind, text: expander.joined(elements) }];
  return elements.flatMap((text, index): Chunk[] =>
    index > 0 ? [{ kind: "separator" }, { kind, text }] : [{ kind, text }],
  );
}

function withDefault(
  part: Parameter,
  { operator, operand }: ParameterDefaultOperation,
  value: Value,
  isQuoted: boolean,
  expander: Expander,
): Chunk[] {
  const whole = join(value.elements, " ");
  const countsEmpty = operator.startsWith(":");
  const isUnset = value.elements.length === 0;
  const mayBeAbsent = isUnset || value.maybeUnset || (countsEmpty && (mayBe(whole, "") || value.elements.length > 1));
  const mayBePresent = !isUnset && !(countsEmpty && whole === "");
  const action = operator.at(-1);
  if (action === "?") {
    // The shell exits if the value is absent, after expanding the message.
    if (mayBeAbsent) expander.operand(operand, isQuoted);
    return chunksOf(value, isQuoted, expander);
  }
  const isAbsent = mayBeAbsent && (!mayBePresent || expander.guess());
  if (action === "+")
    return isAbsent
      ? chunksOf({ elements: [], maybeUnset: false }, isQuoted, expander)
      : expander.operand(operand, isQuoted);
  if (!isAbsent) return chunksOf(value, isQuoted, expander);
  if (action === "-") return expander.operand(operand, isQuoted);
  const assigned = expander.flatten(expander.operand(operand, isQuoted));
  if (part.index || !isVariableName(part.parameter)) unsupported(expander.context, `the expansion ${part.text}`);
  else expander.state = assign(expander.state, part.parameter, assigned, expander.context);
  return chunksOf({ elements: [assigned], maybeUnset: false }, isQuoted, expander);
}

function sliced(value: Value, { offset, length }: ParameterSliceOperation, part: Parameter, expander: Expander): Value {
  const start = expander.number(offset.text);
  const count = length ? expander.number(length.text) : Number.POSITIVE_INFINITY;
  const isExact = start !== undefined && count !== undefined;
  if (value.list) {
    const elements = part.index ? value.elements : expander.state.args;
    if (isExact && !elements.some(isMany) && (elements.length > 1 || !part.index))
      return { ...value, elements: elements.slice(start, start + count) };
    // On a scalar, `${x[@]:1}` cuts the string instead.
    const anyOne = shaped(union(...elements.map(languageOf)), part.text);
    return { ...value, elements: [many(elements.length > 1 ? anyOne : rearranged(elements, part.text))] };
  }
  const [text = ""] = value.elements;
  const result = isExact && isPlain(text) ? text.slice(start, start + count) : rearranged([text], part.text);
  return { ...value, elements: [result] };
}
