// The margin bound against the exact clearance of random logs. Usage: clearance-bound.ts [ITEMS] [SEED]
import { analyse } from "../src/clearance/certificate/summary.ts";
import { startProgress } from "../src/core/progress.ts";
import { Random } from "../src/numeric/random.ts";
import { drawCase } from "../src/testing/clearance-cases.ts";

const [items = 1_000_000, seed = 1] = process.argv.slice(2).map(Number);
const random = new Random(seed, "clearance-bound");
const progress = startProgress();
const counts = {
  items,
  aboveTruth: 0,
  falseAlarms: 0,
  dipsOnlyBetweenSamples: 0,
  positiveBounds: 0,
  withinOnePerMille: 0,
};
let highestRatio = 0;

for (let item = 0; item < items; item++) {
  const { run, promise, clearance, sampledClearance } = drawCase(random);
  const { summary } = analyse([run], promise);
  const bound = summary.margin_lower_bound;
  const isInvariant = Object.values(summary.invariance_checks).every(Boolean);
  if (bound > clearance) counts.aboveTruth += 1;
  if (summary.sensor_health.inconsistent || summary.trajectory_envelope.too_fast || !isInvariant)
    counts.falseAlarms += 1;
  if (clearance < promise.margin && sampledClearance >= promise.margin) counts.dipsOnlyBetweenSamples += 1;
  if (bound > 0) counts.positiveBounds += 1;
  if (bound > 0.999 * clearance) counts.withinOnePerMille += 1;
  if (clearance > 0) highestRatio = Math.max(highestRatio, bound / clearance);
  progress.update(`${item} of ${items}`);
}
progress.clear();
console.log({ ...counts, highestRatio });
process.exitCode = counts.aboveTruth + counts.falseAlarms > 0 ? 1 : 0;
