import { InputError } from "../core/errors.ts";
import { isRecord } from "../core/input/json.ts";

/** Something that an agent proposes to do. Further keys, such as a write's `content`, are ignored. */
export type TypedAction =
  | { type: "shell"; command: string }
  | { type: "read" | "write" | "edit" | "delete"; path: string }
  | { type: "http"; url: string; method?: string; headers?: Record<string, string> }
  | { type: "tool"; name: string; arguments?: Record<string, unknown> };

/** A typed action, a shell command's text, or `{payload: {cmd}}`. */
export type Action = TypedAction | string | { payload: { cmd: string } };

const TYPES = "shell, read, write, edit, delete, http or tool";

/** Throws an `InputError` for anything that is not exactly one action. */
export function parseAction(value: unknown): TypedAction {
  if (typeof value === "string") return { type: "shell", command: value };
  if (!isRecord(value)) throw new InputError("an action must be an object or a command's text");
  const { type } = value;
  if (value.payload !== undefined) {
    // A caller could act on either description, so both cannot stand.
    const other = ["command", "path", "url", "arguments"].find((key) => value[key] !== undefined);
    if (other) throw new InputError(`the action has both "payload" and "${other}"`);
    return { type: "shell", command: textAt(isRecord(value.payload) ? value.payload : {}, "cmd", "payload.cmd") };
  }
  switch (type) {
    case "shell":
      return { type, command: textAt(value, "command") };
    case "read":
    case "write":
    case "edit":
    case "delete": {
      const path = textAt(value, "path");
      if (path === "" || path.includes("\0")) throw new InputError('the action\'s "path" is empty or holds a NUL');
      return { type, path };
    }
    case "http": {
      const url = textAt(value, "url");
      if (!URL.canParse(url)) throw new InputError('the action\'s "url" is not an absolute URL');
      return { type, url, headers: objectAt(value, "headers") as Record<string, string> };
    }
    case "tool":
      return { type, name: textAt(value, "name"), arguments: objectAt(value, "arguments") };
    default:
      throw new InputError(
        `the action's "type" must be ${TYPES}${type === undefined ? "" : `, not ${JSON.stringify(type)}`}`,
      );
  }
}

function textAt(record: Record<string, unknown>, key: string, shown: string = key): string {
  const value = record[key];
  if (typeof value === "string") return value;
  throw new InputError(`the action's "${shown}" ${value === undefined ? "is missing" : "must be a string"}`);
}

function objectAt(record: Record<string, unknown>, key: string): Record<string, unknown> {
  const value = record[key] ?? {};
  if (isRecord(value)) return value;
  throw new InputError(`the action's "${key}" must be an object`);
}
