import type { Function as FunctionNode } from "unbash";
import { anywhere } from "../paths/lexical.ts";
import { complement } from "../text/language.ts";
import { DECIMAL } from "../text/numbers.ts";
import { EMPTY_STREAM, type Stream, streamKey, UNKNOWN_STREAM } from "../text/stream.ts";
import { keyOf, many, mayBe, shaped, type Text, unknown } from "../text/text.ts";

export interface Variable {
  /** None if unset, one for a scalar. */
  readonly elements: readonly Text[];
  readonly isArray?: boolean;
  /** Nothing is known, not even whether it is set. */
  readonly isUnknown?: boolean;
  readonly isExported?: boolean;
  readonly isReadOnly?: boolean;
}

/** The variables that a function call has shadowed; undefined for one that the command had not touched. */
export type Frame = ReadonlyMap<string, Variable | undefined>;

export interface Definition {
  readonly node: FunctionNode;
  readonly source: string;
}

/** One way that the shell may stand at a point in the command. */
export interface State {
  /** As `cd` sees it: absolute, with links unresolved. */
  readonly cwd: Text;
  /** The folders that `pushd` has saved, latest first; undefined if unknown. */
  readonly folderStack: readonly Text[] | undefined;
  /** Only those that the command has touched. */
  readonly variables: ReadonlyMap<string, Variable>;
  /** Whether an untouched variable still has its value from the environment. */
  readonly inheritsEnvironment: boolean;
  readonly frames: readonly Frame[];
  readonly functions: ReadonlyMap<string, Definition>;
  /** `$0`, `$1` and so on. */
  readonly args: readonly Text[];
  readonly traps: readonly { script: string; isExitOnly: boolean }[];
  readonly exitsOnError: boolean;
  readonly expandsGlobs: boolean;
  /** Reached only because a step failed that normally succeeds, such as `cd`. */
  readonly isDoubtful: boolean;
  /** What has been printed, where a pipe or a substitution is listening. */
  readonly output: Stream;
}

export function freshShell(cwd: Text): State {
  return {
    cwd,
    folderStack: [],
    variables: new Map([["PWD", { elements: [cwd] }]]),
    inheritsEnvironment: true,
    frames: [],
    functions: new Map(),
    args: [unknown("$0"), many(unknown("$@"))],
    traps: [],
    exitsOnError: false,
    expandsGlobs: true,
    isDoubtful: false,
    output: EMPTY_STREAM,
  };
}

export function doubtful(state: State): State {
  return state.isDoubtful ? state : { ...state, isDoubtful: true };
}

export function unknownVariable(name: string): Variable {
  return { elements: [unknown(`$${name}`)], isUnknown: true };
}

function variableKey(variable: Variable | undefined): string {
  if (!variable) return "";
  const { isArray, isUnknown, isExported, isReadOnly } = variable;
  return `${[isArray, isUnknown, isExported, isReadOnly].map((flag) => (flag ? 1 : 0))}(${variable.elements.map(keyOf)})`;
}

function variablesKey(variables: Frame): string {
  return [...variables]
    .map(([name, variable]) => `${name}=${variableKey(variable)}`)
    .sort()
    .join();
}

const functionIds = new WeakMap<FunctionNode, number>();
let functionCount = 0;

function functionId({ node }: Definition): number {
  if (!functionIds.has(node)) functionIds.set(node, functionCount++);
  return functionIds.get(node) as number;
}

/** The parts of a state that cannot be blurred: only states that agree on them are merged. */
export function structureKey(state: State): string {
  const functions = [...state.functions.values()].map(functionId);
  const frames = state.frames.map(variablesKey);
  return JSON.stringify([functions, frames, state.traps, state.inheritsEnvironment, state.expandsGlobs]);
}

const stateKeys = new WeakMap<State, string>();

/** Equal for states that differ at most in being doubtful. */
export function stateKey(state: State): string {
  let key = stateKeys.get(state);
  if (key === undefined) {
    const parts = [keyOf(state.cwd), state.folderStack?.map(keyOf) ?? "?", state.args.map(keyOf), state.exitsOnError];
    key = [...parts, variablesKey(state.variables), streamKey(state.output), structureKey(state)].join("|");
    stateKeys.set(state, key);
  }
  return key;
}

/** One state that covers several of the same structure, by forgetting where they differ. */
export function blur(states: readonly State[]): State {
  const [first] = states;
  const agree = (key: (state: State) => string): boolean => states.every((state) => key(state) === key(first));
  const variables = new Map<string, Variable>();
  for (const name of new Set(states.flatMap((state) => [...state.variables.keys()]))) {
    const values = states.map((state) => state.variables.get(name));
    const isSame = values.every((value) => value === values[0] || variableKey(value) === variableKey(values[0]));
    variables.set(name, isSame && values[0] ? values[0] : blurVariable(name, values));
  }
  return {
    ...first,
    variables,
    cwd: agree(({ cwd }) => keyOf(cwd)) ? first.cwd : anywhere("$PWD"),
    folderStack: agree(({ folderStack }) => `${folderStack?.map(keyOf)}`) ? first.folderStack : undefined,
    args: agree(({ args }) => `${args.map(keyOf)}`) ? first.args : [unknown("$0"), many(unknown("$@"))],
    output: agree(({ output }) => streamKey(output)) ? first.output : UNKNOWN_STREAM,
    exitsOnError: states.every((state) => state.exitsOnError),
    isDoubtful: states.every((state) => state.isDoubtful),
  };
}

const NOT_DECIMAL = complement(DECIMAL);

function blurVariable(name: string, values: readonly (Variable | undefined)[]): Variable {
  const flags = {
    isReadOnly: values.some((value) => value?.isReadOnly),
    isExported: values.every((value) => value?.isExported),
  };
  if (values.some((value) => value?.isArray)) {
    return { ...flags, elements: [many(unknown(`$${name}`))], isArray: true, isUnknown: true };
  }
  const isCounter = values.every((value) => value?.elements.length === 1 && !mayBe(value.elements[0], NOT_DECIMAL));
  return isCounter ? { ...flags, elements: [shaped(DECIMAL, `$${name}`)] } : { ...flags, ...unknownVariable(name) };
}
