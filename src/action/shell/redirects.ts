import type { Redirect, Redirection, Word } from "unbash";
import { complement, optional, sequence } from "../text/language.ts";
import { COUNT } from "../text/numbers.ts";
import { lineOf, type Stream, streamKey, UNKNOWN_STREAM } from "../text/stream.ts";
import {
  DIGITS,
  dropPrefix,
  isKnown,
  knownPrefix,
  mayBe,
  mayContain,
  mayStartWith,
  shaped,
  show,
  splitKnown,
  type Text,
  unknown,
} from "../text/text.ts";
import { type Context, evaluatesUnknown, Input, needsBash, originOf, unsupported } from "./context.ts";
import { useFile, type Vantage } from "./files.ts";
import { failure, type Outcome, printingUnknown } from "./outcome.ts";
import { doubtful, type State } from "./state.ts";
import { assign } from "./variables.ts";
import type { Expander } from "./words/expander.ts";
import { capture } from "./words/substitution.ts";

const SOCKET_FOLDERS = ["/dev/tcp/", "/dev/udp/"];
const SHELL_SYNTAX = "$`\\'\"~*?[{(<> \t\n";
const NOT_A_DESCRIPTOR = complement(sequence(optional(DIGITS), optional("-")));
/** Bash keeps descriptors from here up for itself and for process substitutions. */
const FIRST_PRIVATE_DESCRIPTOR = 10;

/** What a command's redirections have done so far. */
interface Wiring {
  stdin: Input;
  isStdoutDiverted: boolean;
  /** Something other than standard output may reach the listener. */
  mayLeak: boolean;
  mayFail: boolean;
}

/** Applies redirections, then runs the command under them. With `persist`, as for `exec`, they outlast it. */
export function withRedirects(
  redirects: readonly Redirection[],
  expander: Expander,
  run: (state: State, context: Context) => Outcome[],
  persist = false,
): Outcome[] {
  const { context } = expander;
  if (redirects.length === 0) return run(expander.state, context);
  const wiring: Wiring = { stdin: context.stdin, isStdoutDiverted: false, mayLeak: persist, mayFail: false };
  for (const redirect of redirects) apply(redirect, wiring, expander);
  if (persist) context.stdin.spoil();
  const state = wiring.mayLeak ? printingUnknown(expander.state, context) : expander.state;
  const outcomes = run(state, {
    ...context,
    stdin: wiring.stdin,
    isCaptured: context.isCaptured && !wiring.isStdoutDiverted,
  });
  // A redirection that fails skips the command, which matters only if the command would have changed something.
  const isSkipCovered = outcomes.some((outcome) => outcome.state === state && !outcome.succeeded && !outcome.jump);
  return wiring.mayFail && !isSkipCovered ? [...outcomes, ...failure(doubtful(state))] : outcomes;
}

function apply(redirect: Redirection, wiring: Wiring, expander: Expander): void {
  const { context } = expander;
  const { operator, descriptor: named } = redirect;
  const byDefault = operator.startsWith("<") ? 0 : 1;
  const descriptor = named?.type === "FileDescriptorVariable" ? FIRST_PRIVATE_DESCRIPTOR : (named?.value ?? byDefault);
  if (descriptor >= FIRST_PRIVATE_DESCRIPTOR || operator.startsWith("&") || operator === "<<<")
    needsBash(context, `the redirection ${operator}`);
  const isReversed = byDefault === 0 ? descriptor === 1 || descriptor === 2 : descriptor === 0;
  if (descriptor >= FIRST_PRIVATE_DESCRIPTOR || isReversed || (descriptor === 0 && operator === "<&")) {
    context.session.trace.hasRewiredStreams = true;
  }

  const { variables } = expander.state;
  let stream: Stream = UNKNOWN_STREAM;
  if (redirect.type === "HereDoc") stream = { kind: "text", text: expander.hereDocument(redirect) };
  else if (!redirect.target) unsupported(context, "a redirection with no target");
  else if (redirect.type === "HereString") stream = lineOf(expander.text(redirect.target));
  else stream = substitutedInput(redirect, expander) ?? open(redirect, redirect.target, descriptor, wiring, expander);
  // Such an assignment lasts for a builtin, but not for a program.
  if (expander.state.variables !== variables) unsupported(context, "an assignment inside a redirection");

  if (named?.type === "FileDescriptorVariable") {
    if (!/^\w+$/.test(named.name)) unsupported(context, `the redirection {${named.name}}`);
    expander.state = assign(
      expander.state,
      named.name,
      operator === ">&" || operator === "<&" ? unknown(`$${named.name}`) : shaped(COUNT, `$${named.name}`),
      context,
    );
    wiring.mayFail = true;
  }
  if (descriptor === 0) wiring.stdin = new Input(stream);
  if (descriptor === 1) wiring.isStdoutDiverted = true;
}

/** `< <(command)` reads what the command prints. */
function substitutedInput({ operator, target }: Redirect, { state, context }: Expander): Stream | undefined {
  const [part, ...others] = target?.parts ?? [];
  if (operator !== "<" || part?.type !== "ProcessSubstitution" || part.operator !== "<" || others.length > 0)
    return undefined;
  needsBash(context, "process substitution");
  context.stdin.spoil();
  const outputs = capture(part.script, state, { ...context, isUnordered: true }).map((outcome) => outcome.state.output);
  return new Set(outputs.map(streamKey)).size === 1 ? outputs[0] : UNKNOWN_STREAM;
}

function open(redirect: Redirect, target: Word, descriptor: number, wiring: Wiring, expander: Expander): Stream {
  const { operator } = redirect;
  const { context } = expander;
  const names = expander.fields(target);
  // Dash neither splits nor globs the name.
  if (names.length !== 1 || (!isKnown(names[0]) && names[0].isMany))
    needsBash(context, `the redirection to ${target.text}`);
  if (names.length === 0) wiring.mayFail = true;
  for (const name of names) {
    if (operator.endsWith("&")) {
      duplicate(name, descriptor, wiring, context);
      if (operator === "<&" || !mayBe(name, NOT_A_DESCRIPTOR)) continue;
      needsBash(context, ">& with a file's name");
      if (mayContain(name, SHELL_SYNTAX))
        evaluatesUnknown(context, `Bash expands ${show(name)} a second time after >&`);
    }
    const vantage = {
      cwd: expander.state.cwd,
      origin: originOf(`the redirection ${operator}`, redirect, expander.state, context),
      context,
    };
    if (connects(name, vantage)) {
      wiring.mayFail = true;
      continue;
    }
    if (operator.startsWith("<")) useFile("read", name, vantage);
    if (operator !== "<") useFile("write", name, vantage);
    if (name === "/dev/null") continue;
    wiring.mayFail = true;
    if (mayStartWith(name, "/dev") || mayStartWith(name, "/proc")) {
      wiring.stdin.spoil();
      wiring.mayLeak = true;
    }
  }
  return UNKNOWN_STREAM;
}

function duplicate(source: Text, descriptor: number, wiring: Wiring, context: Context): void {
  const isOutput = source === "1" || source === "2";
  if (mayStartWith(source, "1") && !wiring.isStdoutDiverted) wiring.mayLeak = true;
  if (isOutput) return;
  wiring.stdin.spoil();
  wiring.mayFail = true;
  const isFileName = isKnown(source) && mayBe(source, NOT_A_DESCRIPTOR);
  if (!isFileName && (descriptor === 1 || descriptor === 2 || mayBe(source, sequence(DIGITS, "-"))))
    context.session.trace.hasRewiredStreams = true;
}

/** Records the socket that Bash opens for `/dev/tcp/HOST/PORT`, and says whether the name is surely one. */
function connects(name: Text, { origin, context }: Vantage): boolean {
  const folder = SOCKET_FOLDERS.find((prefix) => mayStartWith(name, prefix));
  if (!folder) return false;
  needsBash(context, `a redirection that may name ${folder}`);
  const isSure = knownPrefix(name).startsWith(folder);
  const host = isSure ? splitKnown(dropPrefix(name, folder.length), "/")[0] : "";
  context.session.trace.connections.push({
    host: isSure && isKnown(host) ? host : unknown(isSure ? show(host) : `a host, if ${show(name)} is under /dev/tcp`),
    isAuthenticated: false,
    origin: { ...origin, isCertain: origin.isCertain && isSure },
  });
  return isSure;
}
