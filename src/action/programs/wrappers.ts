import { dropPrefix, isKnown, isMany, join, knownPrefix, mayContain, type Text } from "../text/text.ts";
import type { Arguments } from "./engine/arguments.ts";
import { reliesOnHomeFiles } from "./engine/paths.ts";
import {
  asksForHelp,
  type Behaviour,
  type Models,
  program,
  refuseSettings,
  unclearArgument,
} from "./engine/program.ts";
import type { Invocation, ProgramModel, RunOptions, ScriptOptions } from "./invocation.ts";

/** Shell options that change nothing about what a script may do. */
const PLAIN_OPTIONS: readonly Text[] = ["errexit", "nounset", "pipefail", "xtrace", "verbose"];

function runWords(call: Invocation, words: readonly Text[], options?: RunOptions): void {
  if (words.length > 0) call.run(words, options);
}

function runOperands(call: Invocation, args: Arguments): void {
  runWords(call, args.operands);
}

function wrapper(flags: string, behaviour: Behaviour = runOperands): ProgramModel {
  return program({ flags, stopsAtOperand: true }, behaviour);
}

/** The command after one leading operand, such as a duration. */
function afterOperand(call: Invocation, { operands }: Arguments): readonly Text[] {
  if (operands.length > 0 && isMany(operands[0])) unclearArgument(call, operands[0], "may shift the command");
  return operands.slice(1);
}

/** Runs a command that may begin with `NAME=value` words. */
function runWithAssignments(call: Invocation, words: readonly Text[], options: RunOptions): void {
  const variables = new Map(options.variables);
  let index = 0;
  for (; index < words.length && mayContain(words[index], "="); index++) {
    const equals = knownPrefix(words[index]).indexOf("=");
    if (equals < 0 || isMany(words[index])) {
      unclearArgument(call, words[index], "may set any variable");
      return;
    }
    variables.set(knownPrefix(words[index]).slice(0, equals), dropPrefix(words[index], equals + 1));
  }
  runWords(call, words.slice(index), { ...options, variables });
}

function env(call: Invocation, args: Arguments): void {
  const variables = new Map<string, undefined>();
  for (const name of args.values("u")) {
    if (isKnown(name)) variables.set(name, undefined);
    else unclearArgument(call, name, "may unset any variable");
  }
  const startsWithDash = args.operands[0] === "-";
  const options = { variables, cwd: args.value("C"), resetsVariables: startsWithDash || args.has("i") };
  runWithAssignments(call, args.operands.slice(startsWithDash ? 1 : 0), options);
}

function nohup(call: Invocation, args: Arguments): void {
  // Only output bound for a terminal goes to nohup.out.
  if (args.operands.length > 0) call.possibly(() => call.write("nohup.out"));
  runOperands(call, args);
}

function flock(call: Invocation, args: Arguments): void {
  const command = afterOperand(call, args);
  if (command.length === 0) return;
  call.write(args.operands[0]);
  if (command[0] !== "-c" && command[0] !== "--command") call.run(command);
  else {
    call.runScript(command[1] ?? "", { dialect: "sh" });
    call.opaque("opaque-code", "flock -c runs its command in whichever shell SHELL names");
  }
}

function watch(call: Invocation, args: Arguments): void {
  const repeated = args.operands.find(isMany);
  if (args.has("x")) runWords(call, args.operands, { repeats: true });
  else if (repeated) unclearArgument(call, repeated, "becomes shell text");
  else call.runScript(join(args.operands, " "), { dialect: "sh", repeats: true });
}

/** Shells read flags their own way: `-c` and `-o` take their values from the arguments after the bundle. */
function shell(dialect: ScriptOptions["dialect"]): ProgramModel {
  return (call) => {
    if (asksForHelp(call)) return;
    const rest = [...call.args];
    let letters = "";
    for (let word = rest[0]; word !== undefined && isKnown(word) && /^[-+]/.test(word); word = rest[0]) {
      rest.shift();
      if (word === "--") break;
      if (word === "--norc" || word === "--noprofile") continue;
      const option = word.endsWith("o") ? rest.shift() : undefined;
      if (!/^-(?:[ceuxvsn]+o?|o)$/.test(word) || (option !== undefined && !PLAIN_OPTIONS.includes(option))) {
        call.opaque("unknown-flag", `${call.name} ${word} may run start-up files or change how commands run`);
      }
      letters += word.slice(1);
    }
    if (letters.includes("x") || call.args.includes("xtrace")) refuseSettings(call, ["PS4"]);
    if (letters.includes("n") && !letters.includes("c") && rest.every(isKnown)) {
      for (const script of rest.slice(0, 1)) call.read(script);
    } else runShell(call, letters, rest, dialect);
  };
}

function runShell(call: Invocation, letters: string, operands: readonly Text[], dialect: "bash" | "sh"): void {
  const [first, ...others] = operands;
  // Bash reads this even for -c when its input is a socket.
  reliesOnHomeFiles(call, ".bashrc");
  const options = { dialect, exitsOnError: letters.includes("e") };
  if (first !== undefined && !isKnown(first) && (isMany(first) || !letters.includes("c"))) {
    unclearArgument(call, first, "may be a flag or a script");
  } else if (letters.includes("c")) {
    // Dash goes on to read standard input when it has both flags.
    if (letters.includes("s")) call.opaque("unknown-flag", `${call.name} has both -c and -s`);
    if (first !== undefined) call.runScript(first, { ...options, args: others.length > 0 ? others : [call.name] });
  } else if (first === undefined || letters.includes("s")) {
    call.runStdin({ ...options, args: [call.name, ...operands] });
  } else call.opaque("opaque-code", `${call.name} runs the script ${first}, which cannot be checked`);
}

/** Programs that run another program. */
export const WRAPPERS: Models = {
  env: wrapper(
    `i|ignore-environment 0|null u|unset= C|chdir= S|split-string=:code block-signal=? default-signal=? ignore-signal=?
    list-signal-handling v|debug`,
    env,
  ),
  timeout: wrapper("preserve-status foreground k|kill-after= s|signal= v|verbose", (call, args) =>
    runWords(call, afterOperand(call, args)),
  ),
  nohup: wrapper("", nohup),
  nice: wrapper("NUM n|adjustment="),
  ionice: wrapper("c|class= n|classdata= t|ignore"),
  stdbuf: wrapper("i|input= o|output= e|error="),
  setsid: wrapper("c|ctty f|fork w|wait"),
  time: wrapper("a|append f|format= o|output=:write p|portability q|quiet v|verbose"),
  flock: wrapper(
    "s|shared x|e|exclusive u|unlock n|nb|nonblock w|wait|timeout= E|conflict-exit-code= o|close F|no-fork verbose",
    flock,
  ),
  watch: wrapper(
    "b|beep c|color d|differences=? e|errexit g|chgexit n|interval= p|precise t|no-title w|no-wrap x|exec",
    watch,
  ),
  sudo: program(
    {
      flags: "u|user= g|group= E preserve-env=? H|set-home n|non-interactive k|reset-timestamp p|prompt=",
      stopsAtOperand: true,
      isPartial: true,
    },
    (call, args) => runWithAssignments(call, args.operands, { resetsVariables: true }),
  ),
  bash: shell("bash"),
  sh: shell("sh"),
  dash: shell("sh"),
};
