import { union } from "../text/language.ts";
import { COUNT } from "../text/numbers.ts";
import { isKnown, isMany, languageOf, many, shaped, type Text, unknown } from "../text/text.ts";
import { type Context, unsupported } from "./context.ts";
import { type State, unknownVariable, type Variable } from "./state.ts";

const COUNTERS = /^([?$#]|S?RANDOM|SECONDS|EPOCHSECONDS|LINENO|BASHPID|PPID|E?UID|SHLVL|BASH_SUBSHELL|OPTIND|HISTCMD)$/;
/** The shell keeps these up itself, whatever is assigned or inherited. */
const VOLATILE =
  /^([-!_]|BASH.*|FUNCNAME|PIPESTATUS|DIRSTACK|GROUPS|EPOCHREALTIME|SHELLOPTS|HOSTNAME|(HOST|OS|MACH)TYPE)$/;

/** Setting one of these changes which code runs, or where a modelled program reads, writes or connects. */
const STEERING = new RegExp(
  `^(${[
    "PATH|CDPATH|ENV|SHELL|HOME|EXECIGNORE|GLOBIGNORE|GLOBSORT|POSIXLY_CORRECT|_POSIX2_VERSION|FUNCNEST|TMOUT|PS[0-4]",
    "PROMPT_COMMAND|HISTFILE|TEXTDOMAIN.*|(LD|DYLD|XDG|GIT|SSH|SUDO|GPG|CURL|RSYNC|OPENSSL|GLIBC|MALLOC|GAWK|AWK)_.*",
    "GCONV_PATH|LOCPATH|NLSPATH|HOSTALIASES|LOCALDOMAIN|RES_OPTIONS|SSLKEYLOGFILE|QLOGDIR|GNUPGHOME|NETRC",
    "(MAN|SYSTEMD_)?PAGER|EDITOR|VISUAL|BROWSER|LESS.*|MORE|AWKPATH|AWKLIBPATH|TAPE|(TAR|GREP)_OPTIONS|XZ_(OPT|DEFAULTS)",
    "RIPGREP_CONFIG_PATH|(SYSTEM_)?WGETRC|SIMPLE_BACKUP_SUFFIX|(PATCH_)?VERSION_CONTROL|PATCH_GET|QUOTING_STYLE",
    "(HTTPS?|FTPS?|ALL|SOCKS)_PROXY|(https?|ftps?|all|socks)_proxy",
  ].join("|")})$`,
);
const HARMLESS_GIT = /^GIT_((AUTHOR|COMMITTER)_(NAME|EMAIL|DATE)|TERMINAL_PROMPT|OPTIONAL_LOCKS|MERGE_AUTOEDIT)$/;
/** Shift-JIS and its like hide quotes and backslashes inside characters, which changes how text parses. */
const PLAIN_LOCALE = /^(|C|POSIX|[A-Za-z_]+\.(UTF-8|utf-8|utf8|UTF8)|(en|de|fr|es|it|pt|nl|sv)_[A-Z]{2})$/;
const VARIABLES_PER_STEP = 20;

export const DEFAULT_IFS = " \t\n";

export function isVariableName(name: Text): name is string {
  return isKnown(name) && /^[A-Za-z_]\w*$/.test(name);
}

export function lookUp(name: string, state: State, context: Context): Variable {
  if (COUNTERS.test(name)) return { elements: [shaped(COUNT, `$${name}`)] };
  if (VOLATILE.test(name)) return { elements: [many(unknown(`$${name}`))], isArray: true, isUnknown: true };
  const assigned = state.variables.get(name);
  if (assigned) return assigned;
  if (name === "IFS") return { elements: [DEFAULT_IFS] };
  const inherited = name === "OLDPWD" ? undefined : fromEnvironment(name, state, context);
  // The agent's shell may hold variables that it never exported, so a missing one is unknown, not empty.
  return inherited === undefined ? unknownVariable(name) : { elements: [inherited], isExported: true };
}

function fromEnvironment(name: string, state: State, { session }: Context): string | undefined {
  const { environment } = session.surroundings;
  const value =
    state.inheritsEnvironment && environment && Object.hasOwn(environment, name) ? environment[name] : undefined;
  if (value !== undefined) session.trace.assumptions.add("same-environment");
  return value;
}

/** Any one of the elements, or the empty string. */
export function anyElement(elements: readonly Text[], label: string): Text {
  return shaped(union("", ...elements.map(languageOf)), label);
}

export function elementAt(elements: readonly Text[], index: number, label: string): Text | undefined {
  return elements.slice(0, index + 1).some(isMany) ? anyElement(elements, label) : elements[index];
}

/** What `$NAME` expands to. */
export function scalar(name: string, state: State, context: Context): Text {
  return elementAt(lookUp(name, state, context).elements, 0, `$${name}`) ?? "";
}

/** A variable that acts unasked; undefined if unset, or assumed to be. */
export function setting(name: string, state: State, context: Context): Text | undefined {
  const assigned = state.variables.get(name);
  if (!assigned) return fromEnvironment(name, state, context);
  // Whether a program sees a variable that was not exported here depends on what the shell inherited.
  return assigned.isExported || assigned.elements.length === 0
    ? elementAt(assigned.elements, 0, `$${name}`)
    : unknown(`$${name}`);
}

/** Stores a variable with no questions asked; undefined restores it to untouched. */
export function store(state: State, name: string, variable: Variable | undefined, context: Context): State {
  context.session.spend(state.variables.size / VARIABLES_PER_STEP);
  const variables = new Map(state.variables);
  if (variable) variables.set(name, variable);
  else variables.delete(name);
  return { ...state, variables };
}

/** Changes a variable on the command's behalf, keeping the attributes that the change does not name. */
export function update(state: State, name: string, change: Partial<Variable>, context: Context): State {
  const before = state.variables.get(name) ?? (change.elements ? undefined : lookUp(name, state, context));
  if (change.elements) {
    if (before?.isReadOnly) unsupported(context, `changing the read-only variable ${name}`);
    checkSteering(name, change.elements, context);
  }
  const known = change.elements ? { isUnknown: false } : {};
  return store(state, name, { elements: [], ...before, ...known, ...change }, context);
}

/** `NAME=value`, which in an array sets the first element. */
export function assign(state: State, name: string, value: Text, context: Context): State {
  const { elements = [], isArray } = state.variables.get(name) ?? {};
  const rest = isArray && !elements.slice(0, 1).some(isMany) ? elements.slice(1) : elements;
  return update(state, name, { elements: isArray ? [value, ...rest] : [value] }, context);
}

function checkSteering(name: string, elements: readonly Text[], context: Context): void {
  if (name === "_" || HARMLESS_GIT.test(name)) return;
  const [value] = elements;
  if (/PAGER$|EDITOR$/.test(name) && elements.length === 1 && ["", "cat", "true"].some((inert) => inert === value))
    return;
  const isOddLocale =
    /^(LANG|LC_ALL|LC_CTYPE)$/.test(name) && !elements.every((text) => isKnown(text) && PLAIN_LOCALE.test(text));
  if (!(STEERING.test(name) || COUNTERS.test(name) || /^(BASH.*|DIRSTACK|SHELLOPTS)$/.test(name) || isOddLocale))
    return;
  const message = `the command changes ${name}, which can alter what the shell or a program does`;
  context.session.trace.gaps.push({ code: "steering-variable", message });
}
