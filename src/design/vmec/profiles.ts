import { truncate } from "../../core/terminal.ts";
import { profileValue } from "../equilibrium/profiles.ts";
import type { Drive, EquilibriumInput, Profile } from "../equilibrium/types.ts";
import { closedRange } from "../metrics/fourier.ts";
import { akimaSpline, cubicSpline, type Spline } from "./splines.ts";
import type { Range, Variables } from "./variables.ts";

const COEFFICIENTS: Range = [0, 100];
const KNOTS: Range = [1, 10_001];
/** A curve that the solver has no form for reaches it as straight lines between this many points. */
const RESAMPLED_KNOTS = Array.from(closedRange(0, 1, 513));

/** The namelist's array for a profile: AM for pressure, AI for the transform, AC for current. */
type Prefix = "AM" | "AI" | "AC";
type Reader = (variables: Variables, prefix: Prefix) => Profile;

const powerSeries: Reader = (variables, prefix) => ({
  kind: "power-series",
  coefficients: variables.list(prefix, COEFFICIENTS),
});

const twoPower: Reader = (variables, prefix) => {
  const [scale = 0, inner = 0, outer = 0] = variables.list(prefix, COEFFICIENTS);
  return { kind: "two-power", scale, inner, outer };
};

const truncatedGaussian: Reader = (variables, prefix) => {
  const [height = 0, width = 0] = variables.list(prefix, COEFFICIENTS);
  if (width === 0) throw variables.fault(prefix, "gauss_trunc needs a height and a width");
  const bell = (s: number): number => Math.exp(-((s / width) ** 2));
  return resample((s) => (height * (bell(s) - bell(1))) / (1 - bell(1)));
};

const lineSegments: Reader = (variables, prefix) => ({ kind: "line-segments", ...readKnots(variables, prefix, 2) });

function splineReader(spline: Spline): Reader {
  return (variables, prefix) => {
    const { knots, values } = readKnots(variables, prefix, 4);
    if (knots[0] > 0 || knots[knots.length - 1] < 1) throw variables.fault(`${prefix}_AUX_S`, "must span 0 to 1");
    return resample(spline(knots, values));
  };
}

const TABULATED = {
  line_segment: lineSegments,
  cubic_spline: splineReader(cubicSpline),
  akima_spline: splineReader(akimaSpline),
};
const IOTA_TYPES: Record<string, Reader> = { power_series: powerSeries, ...TABULATED };
const PRESSURE_TYPES: Record<string, Reader> = { ...IOTA_TYPES, two_power: twoPower, gauss_trunc: truncatedGaussian };

/** A type that ends in `_i` gives the enclosed current, and any other its derivative. */
const CURRENT_TYPES: Record<string, Reader> = {
  power_series: powerSeries,
  power_series_i: (variables) => ({ kind: "power-series", coefficients: [0, ...variables.list("AC", COEFFICIENTS)] }),
  two_power: twoPower,
  gauss_trunc: truncatedGaussian,
  ...Object.fromEntries(
    Object.entries(TABULATED).flatMap(([type, reader]) => [`${type}_i`, `${type}_ip`].map((name) => [name, reader])),
  ),
};

export function readPressure(variables: Variables): EquilibriumInput["pressure"] {
  const { profile } = readProfile(variables, "PMASS_TYPE", "AM", PRESSURE_TYPES);
  const scale = variables.real("PRES_SCALE", 1);
  const pedestal = Math.abs(variables.real("SPRES_PED", 1));
  if (pedestal >= 1) return { profile, scale };
  return { profile: resample((s) => profileValue(profile, Math.min(s, pedestal))), scale };
}

export function readDrive(variables: Variables): Drive {
  if (variables.integer("NCURR", 0, [0, 1]) === 0) {
    return { kind: "iota", profile: readProfile(variables, "PIOTA_TYPE", "AI", IOTA_TYPES).profile };
  }
  const { type, profile } = readProfile(variables, "PCURR_TYPE", "AC", CURRENT_TYPES);
  const quantity = type.endsWith("_i") ? "enclosed" : "derivative";
  return { kind: "current", total: variables.real("CURTOR", 0), profile, quantity };
}

function readProfile(
  variables: Variables,
  typeName: string,
  prefix: Prefix,
  readers: Record<string, Reader>,
): { type: string; profile: Profile } {
  const type = variables.text(typeName)?.toLowerCase() || "power_series";
  if (!Object.hasOwn(readers, type)) {
    throw variables.fault(typeName, `"${truncate(type, 30)}" is not supported; use ${Object.keys(readers).join(", ")}`);
  }
  return { type, profile: readers[type](variables, prefix) };
}

/** As in VMEC, the table ends where its knots stop rising; files pad it with zeros or −1. */
function readKnots(variables: Variables, prefix: Prefix, least: number): { knots: number[]; values: number[] } {
  const given = variables.list(`${prefix}_AUX_S`, KNOTS);
  const end = given.findIndex((knot, index) => index > 0 && knot <= given[index - 1]);
  const knots = end < 0 ? given : given.slice(0, end);
  const values = variables.list(`${prefix}_AUX_F`, KNOTS).slice(0, knots.length);
  if (knots.length < least || given.slice(knots.length).some((knot) => knot > 0)) {
    throw variables.fault(`${prefix}_AUX_S`, `needs at least ${least} knots, in rising order`);
  }
  if (values.length < knots.length) {
    throw variables.fault(`${prefix}_AUX_F`, `has ${values.length} values for ${knots.length} knots`);
  }
  return { knots, values };
}

function resample(curve: (s: number) => number): Profile {
  return { kind: "line-segments", knots: RESAMPLED_KNOTS, values: RESAMPLED_KNOTS.map(curve) };
}
