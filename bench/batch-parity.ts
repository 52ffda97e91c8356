// Runs recorded cases through the real command line, and compares metrics and verdicts with the recorded ones.
// Usage: npx tsx bench/batch-parity.ts [--problem p1|p3] [--preset NAME]... [--workers N] CASES.jsonl...
// A case is a batch line with what ConStellaration gave for it: converged, metrics, and perhaps defect or feasibility.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { quantile } from "../src/core/statistics.ts";
import { formatTable } from "../src/core/terminal.ts";
import type { MetricName, Metrics } from "../src/design/metrics/names.ts";
import { assess } from "../src/design/problems/assess.ts";
import { BENCHMARK_TOLERANCE, PROBLEMS } from "../src/design/problems/problem.ts";
import type { DesignVerdict } from "../src/design/verdict.ts";
import { CLI } from "../src/testing/cli.ts";
import { parseLines } from "../src/testing/needs.ts";
import { BASIC_TOLERANCES, type Tolerances } from "./design-cases.ts";

interface Case {
  id: string;
  preset?: string;
  converged?: boolean;
  metrics?: Partial<Metrics> | null;
  feasibility?: number | null;
  defect?: string;
  peer?: { qi_error?: string };
}
type Result = Case & { verdict: DesignVerdict };

const TOLERANCES: Tolerances = {
  ...BASIC_TOLERANCES,
  qi: { low: 2e-2, high: 2e-2, relative: true },
  flux_compression_in_regions_of_bad_curvature: { low: 1e-2, high: 1e-2, relative: true },
};
const ROUNDED_DECIMALS = 4;
const NEAR_LIMIT = 0.001;

const { values: flags, positionals: files } = parseArgs({
  allowPositionals: true,
  options: {
    problem: { type: "string", default: "p1" },
    preset: { type: "string", multiple: true },
    workers: { type: "string", default: "2" },
  },
});

function run(cases: Case[]): Result[] {
  const args = ["design", "check", "--batch", "-", "--json", "--no-cache", "--time-limit", "3600"];
  const { stdout } = spawnSync(
    process.execPath,
    [CLI, ...args, "--problem", flags.problem, "--workers", flags.workers],
    {
      input: cases.map((row) => JSON.stringify(row)).join("\n"),
      stdio: ["pipe", "pipe", "inherit"],
      encoding: "utf8",
      maxBuffer: 2 ** 30,
    },
  );
  const verdicts = parseLines<DesignVerdict>(stdout);
  return cases.map((row, index) => ({ ...row, verdict: verdicts[index] }));
}

/** The error in units of the tolerance, or undefined where there is nothing to compare. */
function errorOf({ metrics, preset, verdict }: Result, name: MetricName): number | undefined {
  const [expected, actual, tolerance] = [metrics?.[name], verdict.evidence.metrics?.[name], TOLERANCES[name]];
  const isAsked = flags.problem === "p3" || !/^(qi|flux)/.test(name);
  if (expected === undefined || !tolerance || !isAsked) return undefined;
  const rounding = Number(expected.toFixed(ROUNDED_DECIMALS)) === expected ? 0.5 * 10 ** -ROUNDED_DECIMALS : 0;
  const allowed =
    tolerance[preset === "high_fidelity" ? "high" : "low"] * (tolerance.relative ? Math.abs(expected) : 1);
  return Math.abs((actual ?? Number.POSITIVE_INFINITY) - expected) / (allowed + rounding);
}

function reportMetrics(solved: Result[]): void {
  const names = Object.keys(TOLERANCES) as MetricName[];
  const rows = names.flatMap((name) => {
    const errors = solved.map((result) => errorOf(result, name)).filter((error) => error !== undefined);
    const figures = [quantile(errors, 0.5), Math.max(...errors)].map((error) => error.toPrecision(2));
    return errors.length === 0 ? [] : [[name, `${errors.filter((e) => e <= 1).length}/${errors.length}`, ...figures]];
  });
  console.log(formatTable([["metric", "within", "median error/tolerance", "worst"], ...rows]).join("\n"));
  const misses = solved.flatMap((result) => {
    const missed = names.filter((name) => (errorOf(result, name) ?? 0) > 1);
    return missed.length === 0 ? [] : [`${result.id}: ${missed.map((n) => `${n} ×${errorOf(result, n)?.toFixed(2)}`)}`];
  });
  const converged = solved.filter(({ verdict }) => verdict.evidence.metrics);
  console.log(`\nconverged: ${converged.length} of ${solved.length}`);
  console.log(`within every tolerance: ${solved.length - misses.length} of ${solved.length}`);
  for (const miss of misses) console.log(`  ${miss}`);
}

function reportVerdicts(solved: Result[]): void {
  const clear = solved
    .map((result) => ({
      ...result,
      limit: result.feasibility ?? assess(PROBLEMS.p1, result.metrics ?? {}).feasibility,
    }))
    .filter(({ limit }) => Math.abs(limit - BENCHMARK_TOLERANCE) > NEAR_LIMIT);
  const wrong = clear.filter(
    ({ limit, verdict }) => verdict.decision !== (limit <= BENCHMARK_TOLERANCE ? "accept" : "reject"),
  );
  console.log(`P1 verdicts that agree: ${clear.length - wrong.length} of ${clear.length} ${wrong.map(({ id }) => id)}`);
}

function reportQiErrors(solved: Result[]): void {
  const raised = solved.filter(({ peer }) => peer?.qi_error);
  const quarantined = raised.filter(({ verdict }) => verdict.reasons[0].code === "metric-undefined");
  console.log(`quarantined where the benchmark's qi raises an error: ${quarantined.length} of ${raised.length}`);
}

function reportOutcomes(title: string, results: Result[]): void {
  const outcomes = new Map<string, string[]>();
  for (const { id, verdict, defect } of results) {
    const outcome = `${verdict.decision} ${verdict.reasons[0].code}${defect ? ` (recorded: ${defect})` : ""}`;
    outcomes.set(outcome, [...(outcomes.get(outcome) ?? []), id]);
  }
  const slowest = Math.max(0, ...results.map(({ verdict }) => verdict.cost.ms));
  console.log(`${title}: ${results.length}, the slowest in ${slowest.toFixed(0)} ms`);
  for (const [outcome, ids] of outcomes) console.log(`  ${ids.length} ${outcome}: ${ids.slice(0, 20).join(" ")}`);
}

const cases = files
  .flatMap((file) => parseLines<Case>(readFileSync(file, "utf8")))
  .filter(({ preset }) => preset !== undefined && (flags.preset?.includes(preset) ?? true));
const results = run(cases);
const solved = results.filter(({ converged }) => converged !== false);
reportMetrics(solved);
if (flags.problem === "p1") reportVerdicts(solved);
else reportQiErrors(solved);
reportOutcomes(
  "invalid boundaries",
  results.filter(({ defect }) => defect),
);
reportOutcomes(
  "cases that VMEC++ gave up on",
  results.filter(({ converged, defect }) => converged === false && !defect),
);
