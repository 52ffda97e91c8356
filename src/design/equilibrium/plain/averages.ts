import { Average, Stiffness } from "../engine.ts";
import type { Mesh } from "../mesh.ts";
import type { Cell } from "./cell.ts";
import { type Surface, valueAt } from "./surface.ts";
import { meanOver } from "./transforms.ts";

export function averagesOf(mesh: Mesh, cell: Cell): Float64Array {
  const mean = (sample: (p: number) => number): number => meanOver(mesh.grid, sample);
  const { inner, jacobian } = cell;
  const averages = new Float64Array(Average.count);
  averages[Average.volume] = mean((p) => -jacobian[p]);
  averages[Average.energy] = mean((p) => -jacobian[p] * cell.magneticPressure[p]);
  averages[Average.forceScale] = mean((p) => cell.guu[p] * cell.r[p] ** 2);
  averages[Average.fieldScale] = mean((p) => cell.bSubU[p] ** 2 + cell.bSubV[p] ** 2);
  averages[Average.guu] = mean((p) => cell.guu[p] / jacobian[p]);
  averages[Average.guv] = mean((p) => cell.guv[p] / jacobian[p]);
  averages[Average.gvv] = mean((p) => cell.gvv[p] / jacobian[p]);
  averages[Average.tension] = mean((p) => -jacobian[p] * cell.bSupV[p] ** 2);
  averages[Average.chiPrime] = cell.chiPrime;
  averages[Average.ruSquared] = mean((p) => valueAt(inner.ru, Math.sqrt(inner.s), p) ** 2);
  averages[Average.zuSquared] = mean((p) => valueAt(inner.zu, Math.sqrt(inner.s), p) ** 2);
  // In τ, R is multiplied by derivatives of Z, and the other way round.
  averages.set(stiffnessFrom(mesh, cell, "z"), Average.stiffnessR);
  averages.set(stiffnessFrom(mesh, cell, "r"), Average.stiffnessZ);
  return averages;
}

function stiffnessFrom(mesh: Mesh, cell: Cell, other: "r" | "z"): number[] {
  const { inner, outer, rootS } = cell;
  const [tangent, slope] = other === "r" ? (["ru", "rs"] as const) : (["zu", "zs"] as const);
  type Sensitivity = (p: number) => number;
  const even: Sensitivity = (p) => cell[tangent][p] / mesh.step;
  const odd = (on: Surface, sign: number): Sensitivity => {
    return (p) => sign * even(p) + valueAt(on[tangent], rootS, p) / (4 * rootS * rootS);
  };
  const poloidal = (on: Surface): Sensitivity => {
    return (p) => cell[slope][p] / 2 + on[other].odd[p] / (4 * rootS);
  };
  const modulus: Sensitivity = (p) => (-4 * cell.r[p] * (cell.magneticPressure[p] + cell.pressure)) / cell.tau[p];
  const entry = (a: Sensitivity, b: Sensitivity): number => meanOver(mesh.grid, (p) => modulus(p) * a(p) * b(p));

  const entries: number[] = [];
  entries[Stiffness.even] = entry(even, even);
  entries[Stiffness.oddMixed] = entry(odd(outer, 1), odd(inner, -1));
  entries[Stiffness.oddOuter] = entry(odd(outer, 1), odd(outer, 1));
  entries[Stiffness.oddInner] = entry(odd(inner, -1), odd(inner, -1));
  entries[Stiffness.poloidalMixed] = entry(poloidal(outer), poloidal(inner));
  entries[Stiffness.poloidalOuter] = entry(poloidal(outer), poloidal(outer));
  entries[Stiffness.poloidalInner] = entry(poloidal(inner), poloidal(inner));
  return entries;
}
