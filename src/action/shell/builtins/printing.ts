import { oneOf, plus, sequence } from "../../text/language.ts";
import { type Stream, UNKNOWN_STREAM } from "../../text/stream.ts";
import {
  concat,
  concatAll,
  INTEGER,
  isKnown,
  isMany,
  join,
  mayBe,
  mayContain,
  mayStartWith,
  shaped,
  show,
  single,
  type Text,
  unknown,
} from "../../text/text.ts";
import { needsBash } from "../context.ts";
import { either, printing } from "../outcome.ts";
import { assign, isVariableName } from "../variables.ts";
import { type Builtin, type Call, refuse } from "./builtin.ts";

const ECHO_FLAG = sequence("-", plus(oneOf("neE")));

const echo: Builtin = (call) => {
  const { state, context } = call;
  return either(context.isCaptured ? printing(state, echoed(call), context) : state);
};

function echoed({ args, context }: Call): Stream {
  const endsLine = args[0] !== "-n";
  const words = endsLine ? args : args.slice(1);
  if (words.some(isMany) || (words.length > 0 && mayBe(words[0], ECHO_FLAG))) return UNKNOWN_STREAM;
  // Dash's echo always interprets backslashes.
  if (context.dialect === "sh" && words.some((word) => mayContain(word, "\\"))) return UNKNOWN_STREAM;
  return { kind: "text", text: concat(join(words, " "), endsLine ? "\n" : "") };
}

const printf: Builtin = (call) => {
  const { state, context } = call;
  const name = call.args[0] === "-v" ? call.args[1] : undefined;
  const afterName = call.args.slice(name === undefined ? 0 : 2);
  const [format = "", ...values] = afterName[0] === "--" ? afterName.slice(1) : afterName;
  // `-v` and `%n` assign to a variable, and a subscript in its name can run a command.
  const hasValues = values.length > 0 || isMany(format);
  const mayAssign = isKnown(format)
    ? /%[^a-zA-Z%]*[hjlLtz]*n/.test(format.replaceAll("%%", ""))
    : mayContain(format, "%");
  if (hasValues && (mayAssign || (afterName[0] !== "--" && mayStartWith(format, "-v")))) return refuse(call, format);
  if (name === undefined)
    return either(context.isCaptured ? printing(state, formatted(format, values), context) : state);
  needsBash(context, "printf -v");
  if (!isVariableName(name)) return refuse(call, name);
  const stream = formatted(format, values);
  const value = stream.kind === "text" && !show(stream.text).includes("\0") ? stream.text : unknown(`$${name}`);
  const assigned = assign(state, name, value, context);
  return stream.kind === "text" ? either(assigned) : [...either(assigned), ...either(state)];
};

const ESCAPES: Record<string, string> = { "\\n": "\n", "\\t": "\t", "\\\\": "\\", "\\0": "\0", "%%": "%" };
const DIRECTIVE = /(%s|%0?\d?d|%%|\\[nt\\]|\\0(?![0-7]))/;

/** What `printf` prints, for formats made of plain text, `%s` and `%d`. */
function formatted(format: Text, values: readonly Text[]): Stream {
  if (!isKnown(format) || format.startsWith("-")) return UNKNOWN_STREAM;
  const tokens = format.split(DIRECTIVE);
  if (tokens.some((token, index) => index % 2 === 0 && /[%\\]/.test(token))) return UNKNOWN_STREAM;
  if (values.some(isMany)) {
    const terminator = format === "%s\\n" ? "\n" : format === "%s\\0" ? "\0" : undefined;
    // With no value at all, one empty record is printed.
    return terminator ? { kind: "records", shapes: [...values.map(single), ""], terminator } : UNKNOWN_STREAM;
  }
  const parts: Text[] = [];
  let used = 0;
  do {
    for (const token of tokens) {
      if (token === "%s") parts.push(values[used++] ?? "");
      else if (/^%\d*d$/.test(token)) parts.push(paddedNumber(token, values[used++] ?? ""));
      else parts.push(Object.hasOwn(ESCAPES, token) ? ESCAPES[token] : token);
    }
  } while (used > 0 && used < values.length);
  return { kind: "text", text: concatAll(parts) };
}

function paddedNumber(directive: string, value: Text): Text {
  return /^%[1-9]/.test(directive) ? unknown(show(value)) : shaped(INTEGER, show(value));
}

export const PRINTING_BUILTINS: Record<string, Builtin> = { echo, printf };
