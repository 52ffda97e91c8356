export { InputError } from "./core/errors.ts";
export type { Decision, Reason, Verdict } from "./core/verdict.ts";
