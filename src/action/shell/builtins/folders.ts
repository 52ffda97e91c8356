import { anywhere } from "../../paths/lexical.ts";
import { ANYTHING, oneOf, sequence, star, union } from "../../text/language.ts";
import { lineOf } from "../../text/stream.ts";
import { DIGITS, isKnown, isMany, knownPrefix, mayBe, piecesOf, show, single, type Text } from "../../text/text.ts";
import { needsBash } from "../context.ts";
import { logicalPath, physicalPath } from "../files.ts";
import { either, failure, mapStates, type Outcome, printing, printingUnknown, success } from "../outcome.ts";
import { doubtful, type State } from "../state.ts";
import { lookUp, scalar, setting, update } from "../variables.ts";
import { type Builtin, type Call, inert, parseFlags, refuse, vantageOf } from "./builtin.ts";

const CD_FLAG = union(sequence("-", star(oneOf("LPe@"))), "--");
const STACK_POSITION = union(sequence("+", DIGITS), sequence("-", ANYTHING));

const cd: Builtin = (call) => {
  const { args, state, context } = call;
  const isLoneName = args.length === 1 && !isKnown(args[0]) && !mayBe(args[0], CD_FLAG);
  const { flags, operands, unknown } = isLoneName
    ? { flags: new Map(), operands: args, unknown: undefined }
    : parseFlags(args, "LP");
  const [operand] = operands;
  const isUnclear = unknown !== undefined || operands.length > 1 || flags.size > 1;
  if (isUnclear || (operand !== undefined && !isKnown(operand) && (mayBe(operand, "-") || mayVanish(operand)))) {
    return enter(call, anywhere(show(operands.at(-1) ?? "")), printingUnknown(state, context));
  }
  const target =
    operand === undefined
      ? scalar("HOME", state, context)
      : operand === "-"
        ? scalar("OLDPWD", state, context)
        : single(operand);
  const folder = destination(call, target, flags.has("P"));
  return enter(call, folder, operand === "-" || searchesCdPath(call, target) ? printingUnknown(state, context) : state);
};

/** With no argument `cd` goes home. A glob always gives one, but an empty variable does not. */
function mayVanish(operand: Text): boolean {
  return (
    isMany(operand) &&
    !piecesOf(operand).some((piece) => typeof piece !== "string" && piece.isListing && piece.label !== "**")
  );
}

function searchesCdPath({ state, context }: Call, target: Text): boolean {
  return (
    (setting("CDPATH", state, context) ?? "") !== "" &&
    !/^(\/|\.\.?(\/|$))/.test(isKnown(target) ? target : `${knownPrefix(target)}x`)
  );
}

function destination(call: Call, target: Text, isPhysical = false): Text {
  if (searchesCdPath(call, target)) return anywhere(show(target));
  return (isPhysical ? physicalPath : logicalPath)(target, vantageOf(call));
}

/** Entering a folder can fail, and then the shell carries on where it was. */
function enter({ state: before, context }: Call, cwd: Text, state: State): Outcome[] {
  const left = update(state, "OLDPWD", { elements: lookUp("PWD", state, context).elements }, context);
  return [...success(update({ ...left, cwd }, "PWD", { elements: [cwd] }, context)), ...failure(doubtful(before))];
}

/** After `pushd` or `popd` in a form that is not followed, both the folder and the stack are unknown. */
function lost(call: Call): Outcome[] {
  const outcomes = enter(call, anywhere("$PWD"), printingUnknown(call.state, call.context));
  return mapStates(outcomes, (state) => ({ ...state, folderStack: undefined }));
}

const pushd: Builtin = (call) => {
  const { args, state, context } = call;
  needsBash(context, "pushd");
  const [target] = args;
  if (args.length !== 1 || isMany(target) || mayBe(target, STACK_POSITION)) return lost(call);
  const folderStack = state.folderStack && [state.cwd, ...state.folderStack];
  return enter(call, destination(call, target), { ...printingUnknown(state, context), folderStack });
};

const popd: Builtin = (call) => {
  const { args, state, context } = call;
  needsBash(context, "popd");
  if (args.length > 0 || !state.folderStack) return lost(call);
  const [top, ...folderStack] = state.folderStack;
  if (top === undefined) return failure(state);
  return enter(call, top, { ...printingUnknown(state, context), folderStack });
};

const dirs: Builtin = (call) => {
  const { unknown } = parseFlags(call.args, "lpv");
  return unknown === undefined ? inert(call) : refuse(call, unknown);
};

const pwd: Builtin = (call) => {
  const { args, state, context } = call;
  if (!context.isCaptured || args.length > 1 || (args.length === 1 && args[0] !== "-L" && args[0] !== "-P"))
    return inert(call);
  const folder = args[0] === "-P" ? physicalPath(state.cwd, vantageOf(call)) : state.cwd;
  return either(printing(state, lineOf(folder), context));
};

export const FOLDER_BUILTINS: Record<string, Builtin> = { cd, pushd, popd, dirs, pwd };
