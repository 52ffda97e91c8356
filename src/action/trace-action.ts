import { truncate } from "../core/terminal.ts";
import type { TypedAction } from "./action.ts";
import { locate, simplify } from "./paths/lexical.ts";
import type { Rules, ToolEffects } from "./rules/rules.ts";
import type { Surroundings } from "./shell/context.ts";
import { interpret } from "./shell/interpreter.ts";
import { concat, join, splitKnown, type Text, unknown } from "./text/text.ts";
import type { Access, Origin, Trace } from "./trace.ts";

const CREDENTIAL_HEADER = /^(authorization|x-api-key|api-key|private-token|cookie)$/i;

/** Records what an action of any type can do. */
export class ActionTracer {
  constructor(
    private readonly trace: Trace,
    private readonly surroundings: Surroundings,
    private readonly rules: Rules,
  ) {}

  record(action: TypedAction): void {
    const origin = originFor(
      action.type === "tool" ? `the tool ${truncate(action.name, 60)}` : `the ${action.type} action`,
    );
    if (action.type === "shell") interpret(action.command, this.surroundings, this.trace);
    else if (action.type === "http") this.fetch(action.url, action.headers ?? {}, origin);
    else if (action.type === "tool") this.call(action.name, action.arguments ?? {}, origin);
    else this.touch(action.type, action.path, origin);
  }

  private touch(how: "read" | "write" | "edit" | "delete" | "receive", path: string, origin: Origin): void {
    for (const located of this.spellings(path)) {
      const use = (access: Access, follow: "none" | "last", tree = false, place: Text = located): void => {
        this.trace.files.push({ access, path: place, tree, follow, origin });
      };
      if (how === "read" || how === "edit") use("read", "last", how === "read" && this.mayBeFolder(located));
      if (how === "delete") use("remove", "none", true);
      if (how === "read" || how === "delete") continue;
      // An editor either writes through a link, or puts a new file in its place.
      use("write", "last", how === "receive");
      if (path !== "/dev/null") use("create", "none");
      const segments = splitKnown(located, "/");
      for (let count = 2; count < segments.length; count++)
        use("create-if-missing", "none", false, join(segments.slice(0, count), "/"));
    }
  }

  private mayBeFolder(path: Text): boolean {
    return typeof path === "string" && this.surroundings.disk?.kindOf(path) === "folder";
  }

  /** Tools differ on whether `~` is the home folder, and on whether `..` is resolved before links or after. */
  private spellings(path: string): Text[] {
    const { cwd, environment } = this.surroundings;
    const paths: Text[] = [path];
    if (/^~(\/|$)/.test(path)) paths.push(concat(environment?.HOME ?? unknown("~"), path.slice(1)));
    return paths.flatMap((spelling) => {
      const located = locate(spelling, cwd);
      const simplified = path.includes("..") ? simplify(located) : undefined;
      return simplified === undefined ? [located] : [located, simplified];
    });
  }

  private fetch(address: string, headers: Record<string, unknown>, origin: Origin): void {
    const url = URL.canParse(address) ? new URL(address) : undefined;
    // Clients disagree about where the host ends in a URL with these in it.
    const isClear = url && /^(https?|wss?):\/\/([^\s\\/@?#]*@)?[^\s\\/@?#]+([/?#]|$)/i.test(address);
    if (!isClear) {
      this.trace.gaps.push({
        code: "unknown-argument",
        message: `${truncate(address, 100)} is not a plain HTTP address`,
      });
      return;
    }
    const hasHeader = Object.entries(headers).some(
      ([name, value]) => CREDENTIAL_HEADER.test(name) && typeof value === "string" && value.trim() !== "",
    );
    this.trace.connections.push({
      host: url.hostname.replace(/^\[|\]$/g, ""),
      isAuthenticated: hasHeader || url.password !== "",
      origin,
    });
    this.trace.assumptions.add("no-redirects");
  }

  private call(name: string, args: Record<string, unknown>, origin: Origin): void {
    this.trace.toolCalls.push({ name, origin });
    if (!Object.hasOwn(this.rules.tools, name)) {
      this.trace.gaps.push({
        code: "unknown-tool",
        message: `the rules assign no effects to the tool ${truncate(name, 60)}`,
      });
      return;
    }
    const effects: ToolEffects = this.rules.tools[name];
    const valuesOf = (keys: readonly string[]): string[] => keys.flatMap((key) => this.argument(args, key, origin));
    this.trace.assumptions.add("tool-effects-as-declared");
    const sources = valuesOf(effects.move.slice(0, 1));
    for (const path of [...valuesOf(effects.read), ...sources]) this.touch("read", path, origin);
    for (const path of valuesOf(effects.write)) this.touch("write", path, origin);
    for (const path of [...valuesOf(effects.delete), ...sources]) this.touch("delete", path, origin);
    for (const path of valuesOf(effects.move.slice(1))) this.touch("receive", path, origin);
    for (const url of valuesOf(effects.fetch)) this.fetch(url, {}, origin);
    for (const command of valuesOf(effects.command)) interpret(command, this.surroundings, this.trace);
  }

  private argument(args: Record<string, unknown>, key: string, origin: Origin): string[] {
    const values = [Object.hasOwn(args, key) ? args[key] : undefined].flat();
    if (values.every((value): value is string => typeof value === "string" && value !== "" && !value.includes("\0")))
      return values;
    this.trace.gaps.push({
      code: "unknown-argument",
      message: `${origin.program} needs text, or a list of texts, in its argument ${key}`,
    });
    return [];
  }
}

function originFor(program: string): Origin {
  return { program, order: 0, site: {}, isCertain: true, isUnordered: false, repeats: false };
}
