import type { Mesh } from "../mesh.ts";
import { type Fields, type Surface, valueAt } from "./surface.ts";
import { meanOver, tabulate } from "./transforms.ts";

type CellField =
  | "r"
  | "ru"
  | "zu"
  /** ∂R/∂s and ∂Z/∂s, without the part that comes from the odd modes' factor √s. */
  | "rs"
  | "zs"
  /** √g/R, negative where surfaces are nested. */
  | "tau"
  | "jacobian"
  | "guu"
  | "guv"
  | "gvv"
  | "bSupU"
  | "bSupV"
  | "bSubU"
  | "bSubV"
  /** B²/2 */
  | "magneticPressure";

/** Geometry and field halfway between two surfaces. */
export interface Cell extends Record<CellField, Float64Array> {
  readonly inner: Surface;
  readonly outer: Surface;
  readonly rootS: number;
  readonly pressure: number;
  readonly chiPrime: number;
}

export function cellOf(mesh: Mesh, index: number, inner: Surface, outer: Surface): Cell {
  const { grid } = mesh;
  const rootS = mesh.rootSInCell(index);
  const onBoth = (valueOn: (surface: Surface, p: number) => number): Float64Array =>
    tabulate(grid, (p) => (valueOn(inner, p) + valueOn(outer, p)) / 2);
  const middle = (field: keyof Fields): Float64Array => onBoth((surface, p) => valueAt(surface[field], rootS, p));
  const slope = (field: keyof Fields): Float64Array =>
    tabulate(grid, (p) => (valueAt(outer[field], rootS, p) - valueAt(inner[field], rootS, p)) / mesh.step);
  /** A product keeps each surface's own s where two odd parts meet. */
  const product = (surface: Surface, first: keyof Fields, second: keyof Fields, p: number): number => {
    const [a, b] = [surface[first], surface[second]];
    const mixed = a.even[p] * b.odd[p] + a.odd[p] * b.even[p];
    return a.even[p] * b.even[p] + rootS * mixed + surface.s * a.odd[p] * b.odd[p];
  };

  const [r, ru, zu, rs, zs] = [middle("r"), middle("ru"), middle("zu"), slope("r"), slope("z")];
  const fromRootS = onBoth(
    (on, p) => (valueAt(on.ru, rootS, p) * on.z.odd[p] - valueAt(on.zu, rootS, p) * on.r.odd[p]) / (2 * rootS),
  );
  const tau = tabulate(grid, (p) => ru[p] * zs[p] - rs[p] * zu[p] + fromRootS[p]);
  const jacobian = tabulate(grid, (p) => r[p] * tau[p]);
  const guu = onBoth((on, p) => product(on, "ru", "ru", p) + product(on, "zu", "zu", p));
  const guv = onBoth((on, p) => product(on, "ru", "rv", p) + product(on, "zu", "zv", p));
  const gvv = onBoth((on, p) => product(on, "rv", "rv", p) + product(on, "zv", "zv", p) + product(on, "r", "r", p));

  const [lu, lv] = [middle("lu"), middle("lv")];
  const bSupV = tabulate(grid, (p) => (mesh.phiPrime + lu[p]) / jacobian[p]);
  let chiPrime = mesh.drive[index];
  if (mesh.currentDriven) {
    const currentWithoutChi = meanOver(grid, (p) => guv[p] * bSupV[p] - (guu[p] * lv[p]) / jacobian[p]);
    chiPrime = (mesh.drive[index] - currentWithoutChi) / meanOver(grid, (p) => guu[p] / jacobian[p]);
  }
  const bSupU = tabulate(grid, (p) => (chiPrime - lv[p]) / jacobian[p]);
  const bSubU = tabulate(grid, (p) => guu[p] * bSupU[p] + guv[p] * bSupV[p]);
  const bSubV = tabulate(grid, (p) => guv[p] * bSupU[p] + gvv[p] * bSupV[p]);
  const magneticPressure = tabulate(grid, (p) => (bSupU[p] * bSubU[p] + bSupV[p] * bSubV[p]) / 2);

  const geometry = { inner, outer, rootS, r, ru, zu, rs, zs, tau, jacobian, guu, guv, gvv };
  return { ...geometry, pressure: mesh.pressure[index], chiPrime, bSupU, bSupV, bSubU, bSubV, magneticPressure };
}

export function isNested({ tau, r }: Cell): boolean {
  return tau.every((value, p) => value < 0 && r[p] > 0);
}
