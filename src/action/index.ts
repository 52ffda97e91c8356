export type { Action } from "./action.ts";
export type { ActionVerdict } from "./checker.ts";
export {
  ActionRefused,
  actionToSmt,
  defineSecurityInvariant,
  type Gate,
  type GateOptions,
  openGate,
  verifyAction,
} from "./gate.ts";
export type { Invariant } from "./rules/rules.ts";
