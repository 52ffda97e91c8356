// `assayer lab fit --out` and `assayer lab train --out` write the two files.
import type { Mlp } from "../../numeric/mlp.ts";
import { parsePolicy } from "../agents/policy.ts";
import { type Model, parseModel } from "../physics/model.ts";
import model from "./model.data.json" with { type: "json" };
import policy from "./policy.data.json" with { type: "json" };

export function shippedModel(): Model {
  return parseModel(model);
}

export function shippedPolicy(): Mlp {
  return parsePolicy(policy);
}
