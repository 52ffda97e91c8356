import { Grid } from "./grid.ts";
import { MU_0 } from "./mesh.ts";
import { profileValue } from "./profiles.ts";
import type { EquilibriumInput, ModeTable, Profile } from "./types.ts";

const RANGES = {
  nfp: [1, 1000],
  mpol: [2, 32],
  ntor: [0, 32],
  nTheta: [0, 256],
  nZeta: [0, 256],
  ns: [3, 2048],
  stages: [1, 100],
  maxIterations: [1, 1e9],
} as const;

/** Keeps a solve within about a gigabyte. */
const MAX_UNKNOWNS = 8e6;
const PROFILE_SAMPLES = 16;

/** Why the solver cannot take an input, if it cannot. */
export function inputProblem(input: EquilibriumInput): string | undefined {
  const { stages, axis, drive, pressure } = input;
  const problems = [
    outOfRange("nfp", input.nfp),
    outOfRange("mpol", input.mpol),
    outOfRange("ntor", input.ntor),
    outOfRange("nTheta", input.nTheta ?? 0),
    outOfRange("nZeta", input.nZeta ?? 0),
    outOfRange("stages", stages.length),
    ...stages.flatMap((stage) => [
      outOfRange("ns", stage.ns),
      outOfRange("maxIterations", stage.maxIterations),
      unless(stage.ftol > 0 && Number.isFinite(stage.ftol), "ftol must be positive"),
    ]),
    unless(input.delt > 0 && Number.isFinite(input.delt), "delt must be positive"),
    unless(input.tcon0 >= 0 && Number.isFinite(input.tcon0), "tcon0 must not be negative"),
    unless(input.phiEdge !== 0 && Number.isFinite(input.phiEdge), "phiEdge must be finite and not zero"),
    unless(isTable(input.rCos), "rCos must hold finite numbers, an odd count of them in each row"),
    unless(isTable(input.zSin), "zSin must hold finite numbers, an odd count of them in each row"),
    unless(!axis || [...axis.rCos, ...axis.zSin].every(Number.isFinite), "the axis must be finite"),
    unless(isFiniteProfile(pressure.profile, MU_0 * pressure.scale), "the pressure must be finite"),
    unless(
      isFiniteProfile(drive.profile, drive.kind === "current" ? drive.total : 1),
      `the ${drive.kind} must be finite`,
    ),
  ];
  return problems.find((problem) => problem !== undefined) ?? tooLarge(input);
}

function unless(holds: boolean, problem: string): string | undefined {
  return holds ? undefined : problem;
}

function outOfRange(name: keyof typeof RANGES, value: number): string | undefined {
  const [low, high] = RANGES[name];
  const fits = Number.isInteger(value) && value >= low && value <= high;
  return unless(fits, `${name} must be a whole number from ${low} to ${high}, not ${value}`);
}

function isTable(table: ModeTable): boolean {
  return table.every((row) => row.length % 2 === 1 && row.every(Number.isFinite));
}

function isFiniteProfile(profile: Profile, scale: number): boolean {
  const samples = Array.from({ length: PROFILE_SAMPLES }, (_, i) => (i + 0.5) / PROFILE_SAMPLES);
  return samples.every((s) => Number.isFinite(scale * profileValue(profile, s)));
}

function tooLarge(input: EquilibriumInput): string | undefined {
  const unknowns = new Grid(input).rowLength * Math.max(...input.stages.map((stage) => stage.ns));
  return unless(unknowns <= MAX_UNKNOWNS, `mpol, ntor and ns give ${unknowns} unknowns; the limit is ${MAX_UNKNOWNS}`);
}
