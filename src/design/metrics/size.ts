import type { Equilibrium } from "../equilibrium/types.ts";
import { byTheta, cosines, openRange, sampleGrid, sines } from "./fourier.ts";

export interface PlasmaSize {
  volume: number;
  minorRadius: number;
  majorRadius: number;
  aspectRatio: number;
}

/** VMEC's measures of the boundary: means over the solver's grid, with the aliasing that this brings. */
export function plasmaSize(equilibrium: Equilibrium): PlasmaSize {
  const { modes, ns } = equilibrium;
  const thetas = openRange(0, 2 * Math.PI, equilibrium.nTheta);
  const zetas = openRange(0, 2 * Math.PI, equilibrium.nZeta);
  const r = sampleGrid(cosines(modes, equilibrium.rmnc(ns - 1)), thetas, zetas);
  const zTheta = sampleGrid(byTheta(sines(modes, equilibrium.zmns(ns - 1))), thetas, zetas);
  let firstMoment = 0;
  let secondMoment = 0;
  for (let point = 0; point < r.length; point++) {
    firstMoment += r[point] * zTheta[point];
    secondMoment += r[point] * r[point] * zTheta[point];
  }
  const area = (2 * Math.PI * Math.abs(firstMoment)) / r.length;
  const volume = (2 * Math.PI ** 2 * Math.abs(secondMoment)) / r.length;
  const minorRadius = Math.sqrt(area / Math.PI);
  const majorRadius = volume / (2 * Math.PI * area);
  return { volume, minorRadius, majorRadius, aspectRatio: majorRadius / minorRadius };
}
