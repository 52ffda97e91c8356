import { packageVersion } from "../../core/package.ts";
import { sum } from "../../core/statistics.ts";
import { MU_0 } from "../equilibrium/mesh.ts";
import type { Equilibrium, FieldName, SolverStatistics } from "../equilibrium/types.ts";
import { bSubSRow } from "../metrics/flux-compression.ts";
import { cosines, extremes, openRange, type Series, sampleGrid, sines } from "../metrics/fourier.ts";
import { plasmaSize } from "../metrics/size.ts";
import { encodeNetcdf, type NetcdfVariable } from "./netcdf.ts";

/** The release of VMEC whose layout the file has. Readers check it. */
const LAYOUT_VERSION = 8.52;
const JACOBIAN_SIGN = -1;
const HALF_MESH_FIELDS = ["bmnc", "gmnc", "bsubumnc", "bsubvmnc", "bsupumnc", "bsupvmnc"] as const;

type Table = Record<string, ArrayLike<number>>;

/** The equilibrium as a VMEC output file, for booz_xform, simsopt, DESC and the like. */
export function encodeWout(equilibrium: Equilibrium, statistics: SolverStatistics): Buffer {
  const { nfp, ns, mpol, ntor, modes, nyquistModes } = equilibrium;
  const [mnmax, mnmaxNyquist] = [modes.m.length, nyquistModes.m.length];
  const group = (type: NetcdfVariable["type"], dimensions: string[], table: Table): NetcdfVariable[] =>
    Object.entries(table).map(([name, values]) => ({ name, type, dimensions, values }));
  const scalars = (type: NetcdfVariable["type"], values: Record<string, number>): NetcdfVariable[] =>
    Object.entries(values).map(([name, value]) => ({ name, type, dimensions: [], values: [value] }));
  const stack = (row: (j: number) => Float64Array | undefined, width: number): Float64Array => {
    const table = new Float64Array(ns * width);
    for (let j = 0; j < ns; j++) table.set(row(j) ?? [], j * width);
    return table;
  };
  // Half-mesh arrays start with an unused row.
  const halfMesh = (row: (h: number) => Float64Array, width: number): Float64Array =>
    stack((j) => (j === 0 ? undefined : row(j - 1)), width);
  const fields = HALF_MESH_FIELDS.map((name) => [name, halfMesh((h) => equilibrium.field(name, h), mnmaxNyquist)]);
  const { r, z, lambda } = statistics.residuals;
  const radial = profiles(equilibrium);

  const dimensions = { radius: ns, n_tor: ntor + 1, mn_mode: mnmax, mn_mode_nyq: mnmaxNyquist };
  return encodeNetcdf(dimensions, { source: `Assayer ${packageVersion()}` }, [
    ...scalars("int", { nfp, ns, mpol, ntor, mnmax, mnmax_nyq: mnmaxNyquist, signgs: JACOBIAN_SIGN }),
    ...scalars("int", { ier_flag: 0, niter: statistics.iterations, nextcur: 0 }),
    ...scalars("int", { lasym__logical__: 0, lfreeb__logical__: 0, lrecon__logical__: 0, lrfp__logical__: 0 }),
    ...scalars("double", { version_: LAYOUT_VERSION, gamma: 0, fsqr: r, fsqz: z, fsql: lambda }),
    ...scalars("double", summary(equilibrium, radial)),
    ...group("double", ["radius"], radial),
    ...group("double", ["n_tor"], {
      raxis_cc: equilibrium.rmnc(0).subarray(0, ntor + 1),
      zaxis_cs: equilibrium.zmns(0).subarray(0, ntor + 1),
    }),
    ...group("double", ["mn_mode"], { xm: modes.m, xn: modes.n.map((n) => n * nfp) }),
    ...group("double", ["mn_mode_nyq"], { xm_nyq: nyquistModes.m, xn_nyq: nyquistModes.n.map((n) => n * nfp) }),
    ...group("double", ["radius", "mn_mode"], {
      rmnc: stack((j) => equilibrium.rmnc(j), mnmax),
      zmns: stack((j) => equilibrium.zmns(j), mnmax),
      lmns: halfMesh((h) => equilibrium.lmns(h), mnmax),
    }),
    ...group("double", ["radius", "mn_mode_nyq"], {
      ...Object.fromEntries(fields),
      bsubsmns: stack((j) => bSubSRow(equilibrium, j), mnmaxNyquist),
    }),
  ]);
}

function profiles(equilibrium: Equilibrium): Record<string, number[]> {
  const { ns, phiEdge } = equilibrium;
  const iota = Array.from(equilibrium.iota);
  const pressure = Array.from(equilibrium.pressure);
  const meanOf = (name: FieldName): number[] => iota.map((_, h) => equilibrium.field(name, h)[0]);
  const [buco, bvco] = [meanOf("bsubumnc"), meanOf("bsubvmnc")];
  const iotaf = toFullMesh(iota);
  const currentDensity = (half: number[], sign: number): number[] =>
    withEnds(half.slice(1).map((value, h) => (sign * (value - half[h]) * (ns - 1)) / MU_0));
  return {
    iotaf,
    presf: toFullMesh(pressure),
    phi: iotaf.map((_, j) => (phiEdge * j) / (ns - 1)),
    phipf: iotaf.map(() => phiEdge),
    chi: iotaf.map((_, j) => (JACOBIAN_SIGN * phiEdge * sum(iota.slice(0, j))) / (ns - 1)),
    chipf: iotaf.map((value) => phiEdge * value),
    jcuru: currentDensity(bvco, -JACOBIAN_SIGN),
    jcurv: currentDensity(buco, JACOBIAN_SIGN),
    iotas: [0, ...iota],
    pres: [0, ...pressure],
    mass: [0, ...pressure],
    buco: [0, ...buco],
    bvco: [0, ...bvco],
    vp: [0, ...meanOf("gmnc").map(Math.abs)],
    phips: [0, ...iota.map(() => (JACOBIAN_SIGN * phiEdge) / (2 * Math.PI))],
  };
}

function summary(equilibrium: Equilibrium, radial: Record<string, number[]>): Record<string, number> {
  const { ns, modes, nyquistModes } = equilibrium;
  const thetas = openRange(0, 2 * Math.PI, equilibrium.nTheta);
  const zetas = openRange(0, 2 * Math.PI, equilibrium.nZeta);
  const sample = (series: Series): Float64Array => sampleGrid(series, thetas, zetas);
  const magneticEnergy = equilibrium.iota.map((_, h) => {
    const field = (name: FieldName): Float64Array => sample(cosines(nyquistModes, equilibrium.field(name, h)));
    const jacobian = field("gmnc");
    return sum(field("bmnc").map((b, point) => (Math.abs(jacobian[point]) * b * b) / 2)) / jacobian.length;
  });
  // VMEC's energies are in units of 4π²/μ₀.
  const wb = sum(magneticEnergy) / (ns - 1);
  const wp = (MU_0 * sum(radial.pres.map((pressure, j) => pressure * radial.vp[j]))) / (ns - 1);
  const size = plasmaSize(equilibrium);
  const r = extremes(sample(cosines(modes, equilibrium.rmnc(ns - 1))));
  const [buco, bvco] = [toFullMesh(radial.buco.slice(1)), toFullMesh(radial.bvco.slice(1))];
  return {
    aspect: size.aspectRatio,
    Aminor_p: size.minorRadius,
    Rmajor_p: size.majorRadius,
    volume_p: size.volume,
    rmin_surf: r.min,
    rmax_surf: r.max,
    zmax_surf: extremes(sample(sines(modes, equilibrium.zmns(ns - 1)))).max,
    wb,
    wp,
    betatotal: wp / wb,
    volavgB: 2 * Math.PI * Math.sqrt((2 * wb) / size.volume),
    rbtor0: bvco[0],
    rbtor: bvco[ns - 1],
    b0: bvco[0] / sum(equilibrium.rmnc(0)),
    ctor: (JACOBIAN_SIGN * 2 * Math.PI * buco[ns - 1]) / MU_0,
  };
}

function toFullMesh(half: number[]): number[] {
  const padded = withEnds(half);
  return padded.slice(1).map((value, j) => (value + padded[j]) / 2);
}

/** Extends a profile by one point at each end, in straight lines. */
function withEnds(values: number[]): number[] {
  const last = values.length - 1;
  return [2 * values[0] - values[1], ...values, 2 * values[last] - values[last - 1]];
}
