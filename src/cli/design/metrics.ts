import type { Command } from "commander";
import { jsonLine } from "../../core/terminal.ts";
import { surfaceOf } from "../../design/boundary/boundary.ts";
import { measure } from "../../design/metrics/metrics.ts";
import { COSTLY_METRICS } from "../../design/metrics/names.ts";
import { readWout } from "../../design/vmec/wout-read.ts";
import { printLine } from "../shared/output.ts";
import { metricTable } from "./report.ts";

export function define(command: Command): void {
  command
    .argument("<wout>", "a VMEC output file in classic NetCDF; it is taken on trust, so there is no verdict")
    .option("--json", "print {metrics} as JSON")
    .action(async (file: string, flags: { json?: boolean }) => {
      const equilibrium = readWout(file);
      const { metrics, undefinedMetrics } = measure(equilibrium, surfaceOf(equilibrium), COSTLY_METRICS);
      await printLine(flags.json ? jsonLine({ metrics }) : metricTable(metrics).join("\n"));
      for (const [name, cause] of Object.entries(undefinedMetrics))
        console.error(`warning: ${name} is undefined: ${cause}`);
    });
}
