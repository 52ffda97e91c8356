import { readFileSync } from "node:fs";
import { NetCDFReader } from "netcdfjs";
import { describe, expect, test } from "vitest";
import { InputError } from "../../core/errors.ts";
import { packageFile } from "../../core/package.ts";
import { sharedFile } from "../../testing/needs.ts";
import { scratchFile } from "../../testing/scratch.ts";
import { surfaceOf } from "../boundary/boundary.ts";
import { profileValue } from "../equilibrium/profiles.ts";
import { evaluateWithEquilibrium } from "../evaluation/evaluate.ts";
import { iotaAt } from "../metrics/field.ts";
import { measure } from "../metrics/metrics.ts";
import { plasmaSize } from "../metrics/size.ts";
import { parseIndata } from "./indata.ts";
import { readWout } from "./wout-read.ts";
import { encodeWout } from "./wout-write.ts";

const BOUNDARY = "NFP=3 MPOL=2 NTOR=1 RBC(0,0)=1 RBC(0,1)=0.2 ZBS(0,1)=0.2";
const read = (lines) => parseIndata(`&INDATA\n${BOUNDARY}\n${lines}\n/\n`);

describe("namelists as people write them", () => {
  const plain = read("AM(0)=1 AM(1)=0 AM(2)=-0.002 AM(3)=-0.002 RBC(-1,1)=0.01 RBC(0,1)=0.2 RBC(1,1)=0.03").input;
  test.each([
    "am = 1., 0, 2*-2.D-3, rbc(-1:1,1) = .01, .2, +3e-2,",
    "AM(0:3) = 1 0 ! a comment, with / and =\n -2.0-3\t-0.002\n RBC( -1 , 1 ) = 0.01 0.2 0.03",
    "AM = 4*9 AM(:) = 1,,-.002 AM(3:1:-2) = -.002 0 RBC(-1:1:2,1:1) = 0.01; 0.03",
    "AM = 1 1* 2*-0.002 RBC(1,0:1) = 0, 0.03 RBC(-1,1) = 0.01 MGRID_FILE = 'a/b!c''d' LFREEB = .false. LASYM=f",
  ])("%j", (lines) => expect(read(lines)).toEqual({ input: plain, warnings: [] }));

  test.each([
    `A title\r\n $indata\r\n${BOUNDARY}\r\n $end\r\n`,
    `&OPTIMUM NFP = 9 /\n&InData ${BOUNDARY} &END\n&BOOTIN NFP = 8 /\n`,
    `! &INDATA NFP = 7 /\n&INDATA ${BOUNDARY}/ the end\n&END`,
  ])("%j", (text) => expect(parseIndata(text)).toEqual(read("")));

  test("negative n at m = 0 folds onto positive n", () => {
    const { rCos, zSin } = read("RBC(-1,0)=0.1 RBC(1,0)=0.15 ZBS(-1,0)=0.1 ZBS(0,0)=5").input;
    expect([rCos[0], zSin[0]]).toEqual([
      [0, 1, 0.25],
      [0, 0, -0.1],
    ]);
  });

  test("stages end where NS_ARRAY falls, and NITER stands in for NITER_ARRAY", () => {
    expect(read("NS_ARRAY = 9 25 0 51 FTOL_ARRAY = 1e-6 1e-9 1e-12 NITER = 700").input.stages).toEqual([
      { ns: 9, ftol: 1e-6, maxIterations: 700 },
      { ns: 25, ftol: 1e-9, maxIterations: 700 },
    ]);
  });

  test("whatever is left out gets a warning", () => {
    const { warnings } = read("PHIEDG = 2 RBC(0,5) = 0.1 RBS(1,1) = 0.1 NSTEP = 10");
    expect(warnings.map(({ message }) => message)).toEqual([
      expect.stringMatching(/^1 coefficients/),
      "ignored: RBS, PHIEDG",
    ]);
  });

  const parabola = "AM_AUX_S = 0 .1 .5 .75 1 -1 -1 AM_AUX_F = 1 .99 .75 .4375 0 0 0";
  test.each([
    [`PMASS_TYPE = 'cubic_spline' ${parabola}`, 0.91],
    [`PMASS_TYPE = 'line_segment' ${parabola}`, 0.87],
    ["PMASS_TYPE = 'Akima_Spline' AM_AUX_S = 0 .25 .5 .75 1 AM_AUX_F = 1 .9375 .75 .4375 0", 0.91],
    ["PMASS_TYPE = 'two_power ' AM = 2 1 2", 0.98],
    ["PMASS_TYPE = 'gauss_trunc' AM = 1 0.3", Math.exp(-1)],
    ["AM = 1 -1 SPRES_PED = 0.25", 0.75],
  ])("%s", (lines, pressure) => expect(profileValue(read(lines).input.pressure.profile, 0.3)).toBeCloseTo(pressure, 4));

  test("a current profile gives its derivative, or itself", () => {
    expect(read("NCURR = 1 CURTOR = 5 AC = 1 2").input.drive).toMatchObject({ total: 5, quantity: "derivative" });
    const { drive } = read("NCURR = 1 PCURR_TYPE = 'power_series_I' AC = 1 2").input;
    expect(drive).toMatchObject({ quantity: "enclosed", profile: { coefficients: [0, 1, 2] } });
  });

  test.each([
    ["LASYM = T", /line 3: LASYM: asymmetric/],
    ["LFREEB = .TRUE.", /line 3: LFREEB: .*free-boundary/],
    ["MGRID_FILE = 'coils.nc'", /LFREEB: .*free-boundary/],
    ["GAMMA = 1.67", /GAMMA/],
    ["NFP = 0", /line 3: NFP: must be a whole number/],
    ["MPOL = 1", /MPOL/],
    ["MPOL = 400", /MPOL.*to 25/],
    ["NS_ARRAY = 1000000", /ns must be/],
    ["NS_ARRAY = 3", /NS_ARRAY/],
    ["PHIEDGE = 0,5", /PHIEDGE: takes one value/],
    ["PHIEDGE = 1/2", /line 3: "\/" ends the group/],
    ["PHIEDGE = NaN", /PHIEDGE: expected a finite number/],
    ["RBC(1) = 1", /RBC: takes 2 subscript/],
    ["RBC(0,-1) = 1", /RBC: the subscript "-1"/],
    ["AM(0:1) = 1 2 3", /AM: has more values/],
    ["AM = 999999999*1", /limit/],
    ["PMASS_TYPE = 'unheard_of'", /PMASS_TYPE: "unheard_of" is not supported/],
    ["PMASS_TYPE = 'open", /line 3: expected a value/],
  ])("%s is refused", (lines, message) => {
    expect(() => read(lines)).toThrow(InputError);
    expect(() => read(lines)).toThrow(message);
  });

  test("a file that is cut short, or has no boundary, is refused", () => {
    expect(() => parseIndata(`&INDATA ${BOUNDARY}`)).toThrow(/cut short/);
    expect(() => parseIndata("&INDATA NFP = 2 /")).toThrow(/RBC: is missing/);
  });
});

const solveFile = (file) => evaluateWithEquilibrium({ input: parseIndata(readFileSync(file, "utf8")).input });

test("a wout file reads back as the same equilibrium", () => {
  const { evaluation, equilibrium } = solveFile(packageFile("examples", "design", "input.heliotron"));
  const bytes = encodeWout(equilibrium, evaluation.solver);
  const copy = readWout(scratchFile("wout.nc", bytes));
  const costly = ["flux_compression_in_regions_of_bad_curvature"];
  expect(measure(copy, surfaceOf(copy), costly)).toEqual(measure(equilibrium, surfaceOf(equilibrium), costly));
  expect(new NetCDFReader(bytes).getDataVariable("ctor")[0] / -5000).toBeCloseTo(1, 2);
  expect(() => readWout(scratchFile("cut.nc", bytes.subarray(0, 9000)))).toThrow(/not a readable wout file/);
  expect(() => readWout(scratchFile("new.nc", Buffer.from("\x89HDF\r\n", "latin1")))).toThrow(/NetCDF-4/);
});

const li383 = sharedFile("data/design/vmec/wout_li383_low_res_reference.nc");

describe.skipIf(!li383)("VMEC++'s files", () => {
  test("every quantity that we write equals VMEC++'s, from the same spectra", () => {
    const ours = new NetCDFReader(
      encodeWout(readWout(li383), { iterations: 124, residuals: { r: 0, z: 0, lambda: 0 } }),
    );
    const theirs = new NetCDFReader(readFileSync(li383));
    for (const { name } of ours.variables.filter(({ name }) => !name.startsWith("fsq"))) {
      // That file has other rules for the two ends of chipf.
      const [actual, expected] = [ours, theirs].map((file) =>
        name === "chipf" ? file.getDataVariable(name).slice(1, -1) : file.getDataVariable(name),
      );
      const error = Math.max(...expected.map((value, index) => Math.abs(value - actual[index])));
      expect(error, name).toBeLessThanOrEqual(1e-9 * Math.max(...expected.map(Math.abs)));
    }
  });

  // The first two files stop at a loose tolerance, where the transform is still settling.
  test.each([
    ["cma", 6.1073165, 0.5013527, 0.62246, 2e-3],
    ["li383_low_res", 4.3549676, 2.9813873, 0.655655, 2e-3],
    ["nfp4_QH_warm_start", 7.000346, 0.398892, -1.1567, 1e-4],
  ])("input.%s solves as in VMEC++", (name, aspectRatio, volume, iota, tolerance) => {
    const { equilibrium } = solveFile(sharedFile(`data/design/vmec/input.${name}`));
    expect(plasmaSize(equilibrium)).toMatchObject({
      aspectRatio: expect.closeTo(aspectRatio, 5),
      volume: expect.closeTo(volume, 5),
    });
    expect(Math.abs(iotaAt(equilibrium, "edge") - iota)).toBeLessThan(tolerance);
  });
});
