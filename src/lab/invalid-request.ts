import type { z } from "zod";
import { InputError } from "../core/errors.ts";
import { type KeyPath, validate } from "../core/input/schema.ts";

/** One fault, in the shape that pydantic gives OpenEnv's clients. */
export interface Fault {
  type: string;
  loc: (string | number)[];
  msg: string;
  input: unknown;
}

/** An action or a reset that does not fit its schema. It changes nothing in the episode. */
export class InvalidRequest extends InputError {
  readonly faults: Fault[];

  constructor(problem: string, faults: Fault[]) {
    super(problem);
    this.faults = faults;
  }
}

const MAX_FAULTS = 20;

export function parseRequest<T>(schema: z.ZodType<T>, value: unknown): T {
  try {
    return validate(schema, value);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const issues = schema.safeParse(value, { reportInput: true }).error?.issues ?? [];
    throw new InvalidRequest(error.problem, issues.flatMap(faultsOf).slice(0, MAX_FAULTS));
  }
}

/** The faults of any bad input, whether or not a schema found them. */
export function faultsIn(error: InputError): Fault[] {
  return error instanceof InvalidRequest ? error.faults : [fault("value_error", [], error.problem, null)];
}

function faultsOf(issue: z.core.$ZodIssue): Fault[] {
  const { path, message, input } = issue;
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) =>
      fault("extra_forbidden", [...path, key], "Extra inputs are not permitted", issue.input?.[key]),
    );
  }
  if (input === undefined) return [fault("missing", path, "Field required", null)];
  return [fault(issue.code === "invalid_value" ? "literal_error" : "value_error", path, message, input)];
}

function fault(type: string, path: KeyPath, msg: string, input: unknown): Fault {
  const loc = path.map((key) => (typeof key === "number" ? key : String(key)));
  // A list or an object may be nested too deeply to be sent back.
  return { type, loc, msg, input: typeof input === "object" ? null : input };
}
