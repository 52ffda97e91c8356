import { InputError } from "../../core/errors.ts";
import type { Effect } from "../effects.ts";
import { parseSExpressions, type SExpression, smtString } from "./s-expression.ts";

type Sort = "Bool" | "Int" | "String" | "RegLan";

/** An invariant, checked and printed afresh so that none of the user's text reaches the solver as it stands. */
export interface Formula {
  /** The free variables, and those of the outermost `forall`. Their values in a model are the witness. */
  variables: readonly { name: string; symbol: string; sort: Sort }[];
  body: string;
  /** The predicates and constants of ours that it uses. */
  uses: ReadonlySet<string>;
  /** Its string literals, which suggest where to look for a counterexample. */
  literals: readonly string[];
}

export const PREDICATES = [
  "is-write-op",
  "is-delete-op",
  "is-read-op",
  "is-exec-op",
  "is-network-op",
  "is-authenticated",
  "is-tool-call",
] as const;

const PREDICATES_OF: Record<Effect["kind"], string[]> = {
  read: ["is-read-op"],
  write: ["is-write-op"],
  delete: ["is-write-op", "is-delete-op"],
  execute: ["is-exec-op"],
  network: ["is-network-op", "is-authenticated"],
  tool: ["is-tool-call"],
};

/** Whether an effect can make a predicate true. */
export function bearsOn(predicate: string, { kind }: Effect): boolean {
  return PREDICATES_OF[kind].includes(predicate);
}

const MAX_LENGTH = 20_000;

/** Argument sorts, then the result's. `+` repeats the last argument. */
const SIGNATURES = new Map<string, string[]>(
  Object.entries({
    Bool: "true false",
    String: "cmd cwd",
    RegLan: "re.all re.allchar re.none",
    "Bool Bool": "not",
    "Bool + Bool": "and or",
    "Bool Bool + Bool": "xor =>",
    "Int + Int": "+ - *",
    "Int Int Int": "div mod",
    "Int Int": "abs",
    "Int Int + Bool": "< <= > >=",
    "String Bool": `${PREDICATES.join(" ")} str.is_digit`,
    "String String + String": "str.++",
    "String Int": "str.len str.to_int str.to_code",
    "Int String": "str.from_int str.from_code",
    "String String Bool": "str.prefixof str.suffixof str.contains str.< str.<=",
    "String Int String": "str.at",
    "String Int Int String": "str.substr",
    "String String Int Int": "str.indexof",
    "String String String String": "str.replace str.replace_all",
    "String RegLan Bool": "str.in_re",
    "String RegLan": "str.to_re",
    "String String RegLan": "re.range",
    "RegLan RegLan": "re.* re.+ re.opt re.comp",
    "RegLan RegLan RegLan": "re.diff",
    "RegLan + RegLan": "re.++ re.union re.inter",
  }).flatMap(([signature, names]) => names.split(" ").map((name) => [name, signature.split(" ")] as const)),
);
const OLD_NAMES: Record<string, string> = { "str.in.re": "str.in_re", "str.to.re": "str.to_re" };
const COMMAND = /^(assert|check-sat|(declare|define|get|set)-.*|echo|eval|exit|include|pop|push|reset.*)$/;

type Scope = ReadonlyMap<string, Term>;
interface Term {
  text: string;
  sort: Sort;
}

/** Throws an `InputError` for anything but one well-sorted assertion over the documented vocabulary. */
export function compileFormula(source: string): Formula {
  if (source.length > MAX_LENGTH) throw new InputError(`a formula is limited to ${MAX_LENGTH} characters`);
  const [first, ...others] = parseSExpressions(source);
  if (first === undefined) throw new InputError("the formula is empty");
  if (others.length > 0) throw new InputError("a formula is one assertion, with no other SMT-LIB command beside it");
  const isAssertion = Array.isArray(first) && first[0] === "assert" && first.length === 2;
  return new Compiler().compile(isAssertion ? first[1] : first);
}

class Compiler {
  private readonly variables: Formula["variables"][number][] = [];
  private readonly free = new Map<string, Term>();
  private readonly uses = new Set<string>();
  private readonly literals = new Set<string>();
  private count = 0;

  compile(whole: SExpression): Formula {
    let expression = whole;
    let scope: Scope = new Map();
    while (Array.isArray(expression) && expression[0] === "forall" && expression.length === 3) {
      const bound = this.bind(expression[1]);
      for (const [name, { text, sort }] of bound) this.variables.push({ name, symbol: text, sort });
      scope = new Map([...scope, ...bound]);
      expression = expression[2];
    }
    const body = this.expect(expression, "Bool", scope);
    return { body, variables: this.variables, uses: this.uses, literals: [...this.literals] };
  }

  /** Variables are renamed, so that none can shadow a symbol of the script. */
  private fresh(sort: Sort): Term {
    return { text: `${sort.toLowerCase()}!${++this.count}`, sort };
  }

  private bind(bindings: SExpression): Map<string, Term> {
    return new Map(
      pairsOf(bindings).map(([name, sort]) => {
        if (sort !== "String" && sort !== "Int" && sort !== "Bool")
          throw new InputError(`the sort of ${name} must be String, Int or Bool`);
        return [name, this.fresh(sort)];
      }),
    );
  }

  private expect(expression: SExpression, sort: Sort, scope: Scope): string {
    const term = this.term(expression, scope, sort);
    if (term.sort !== sort) throw new InputError(`expected a ${sort}, but ${describe(expression)} is a ${term.sort}`);
    return term.text;
  }

  private term(expression: SExpression, scope: Scope, hint: Sort): Term {
    if (typeof expression === "string") return this.symbol(expression, scope, hint);
    if (!Array.isArray(expression)) {
      this.literals.add(expression.string);
      return { text: smtString(expression.string), sort: "String" };
    }
    const [head, ...args] = expression;
    if (Array.isArray(head)) return this.repetition(head, args, scope);
    if (typeof head !== "string") throw new InputError("a list must start with a function's name");
    if (head === "forall" || head === "exists" || head === "let") return this.binder(head, args, scope, hint);
    if (head === "ite" && args.length === 3) {
      const { texts, sort } = this.alike(args.slice(1), scope, hint);
      return { text: `(ite ${this.expect(args[0], "Bool", scope)} ${texts.join(" ")})`, sort };
    }
    if ((head === "=" || head === "distinct") && args.length >= 2) {
      return { text: `(${head} ${this.alike(args, scope, "String").texts.join(" ")})`, sort: "Bool" };
    }
    return this.application(Object.hasOwn(OLD_NAMES, head) ? OLD_NAMES[head] : head, args, scope);
  }

  private symbol(name: string, scope: Scope, hint: Sort): Term {
    if (/^\d+$/.test(name)) return { text: String(BigInt(name)), sort: "Int" };
    const known = scope.get(name) ?? this.free.get(name);
    if (known) return known;
    if (SIGNATURES.has(name)) return this.application(name, [], scope);
    // A Boolean or regular expression that is free is far more likely a misspelt name.
    if (!/^[A-Za-z_][\w-]*$/.test(name) || hint === "Bool" || hint === "RegLan")
      throw new InputError(`unknown symbol ${name}`);
    const term = this.fresh(hint);
    this.free.set(name, term);
    this.variables.push({ name, symbol: term.text, sort: hint });
    return term;
  }

  /** Terms of one sort, which is that of the first whose sort is plain. */
  private alike(args: SExpression[], scope: Scope, hint: Sort): { texts: string[]; sort: Sort } {
    const isNew = (arg: SExpression): boolean =>
      typeof arg === "string" && !/^\d/.test(arg) && !scope.has(arg) && !this.free.has(arg) && !SIGNATURES.has(arg);
    const leader = Math.max(
      0,
      args.findIndex((arg) => !isNew(arg)),
    );
    const { text, sort } = this.term(args[leader], scope, hint);
    return { texts: args.map((arg, index) => (index === leader ? text : this.expect(arg, sort, scope))), sort };
  }

  private application(name: string, args: SExpression[], scope: Scope): Term {
    const signature = SIGNATURES.get(name);
    if (COMMAND.test(name))
      throw new InputError(`the SMT-LIB command ${name} is not allowed here; a formula is one assertion`);
    if (!signature) throw new InputError(`unknown function ${name}; the predicates are ${PREDICATES.join(", ")}`);
    const isOpen = signature.includes("+");
    const sorts = signature.filter((sort) => sort !== "+") as Sort[];
    const sort = sorts.pop() as Sort;
    if (isOpen ? args.length < sorts.length : args.length !== sorts.length) {
      throw new InputError(`${name} takes ${isOpen ? "at least " : ""}${sorts.length} argument(s), not ${args.length}`);
    }
    this.uses.add(name);
    const texts = args.map((arg, index) => this.expect(arg, sorts[Math.min(index, sorts.length - 1)], scope));
    return { text: args.length === 0 ? name : `(${name} ${texts.join(" ")})`, sort };
  }

  private binder(head: string, args: SExpression[], scope: Scope, hint: Sort): Term {
    if (args.length !== 2) throw new InputError(`${head} takes a list of variables and one term`);
    if (head !== "let") {
      const bound = this.bind(args[0]);
      const declarations = [...bound.values()].map(({ text, sort }) => `(${text} ${sort})`).join(" ");
      return {
        text: `(${head} (${declarations}) ${this.expect(args[1], "Bool", new Map([...scope, ...bound]))})`,
        sort: "Bool",
      };
    }
    const inner = new Map(scope);
    const definitions = pairsOf(args[0]).map(([name, expression]) => {
      const value = this.term(expression, scope, "String");
      const variable = this.fresh(value.sort);
      inner.set(name, variable);
      return `(${variable.text} ${value.text})`;
    });
    const { text, sort } = this.term(args[1], inner, hint);
    return { text: `(let (${definitions.join(" ")}) ${text})`, sort };
  }

  /** `((_ re.loop 1 3) r)` and `((_ re.^ 2) r)`. */
  private repetition(head: SExpression[], args: SExpression[], scope: Scope): Term {
    const written = head.map(describe).join(" ");
    if (!/^_ (re\.loop \d{1,4} \d{1,4}|re\.\^ \d{1,4})$/.test(written) || args.length !== 1)
      throw new InputError(`unknown function (${written})`);
    return { text: `((${written}) ${this.expect(args[0], "RegLan", scope)})`, sort: "RegLan" };
  }
}

function pairsOf(bindings: SExpression): [string, SExpression][] {
  const pairs = Array.isArray(bindings) ? bindings : [];
  if (
    pairs.length > 0 &&
    pairs.every((pair) => Array.isArray(pair) && pair.length === 2 && typeof pair[0] === "string")
  )
    return pairs as [string, SExpression][];
  throw new InputError("variables are listed in pairs, as in ((p String))");
}

function describe(expression: SExpression): string {
  if (typeof expression === "string") return expression;
  return Array.isArray(expression)
    ? `(${expression.length > 0 ? describe(expression[0]) : ""} …)`
    : `"${expression.string}"`;
}
