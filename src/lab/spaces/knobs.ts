import { KNOB_NAMES, type Knobs } from "../../design/boundary/knobs.ts";

export { KNOB_NAMES };
export type KnobName = keyof Knobs;

export const DIRECTIONS = ["increase", "decrease"] as const;
export const MAGNITUDES = ["small", "medium", "large"] as const;
export type Magnitude = (typeof MAGNITUDES)[number];

export const KNOB_RANGES: Record<KnobName, readonly [number, number]> = {
  aspect_ratio: [3.2, 3.8],
  elongation: [1.2, 1.8],
  rotational_transform: [1.2, 1.9],
  triangularity_scale: [0.4, 0.7],
};

export const KNOB_STEPS: Record<KnobName, Record<Magnitude, number>> = {
  aspect_ratio: { small: 0.05, medium: 0.1, large: 0.2 },
  elongation: { small: 0.05, medium: 0.1, large: 0.2 },
  rotational_transform: { small: 0.05, medium: 0.1, large: 0.2 },
  triangularity_scale: { small: 0.02, medium: 0.05, large: 0.1 },
};

export interface KnobMove {
  intent: "run";
  parameter: KnobName;
  direction: (typeof DIRECTIONS)[number];
  magnitude: Magnitude;
}

export const KNOB_MOVES: readonly KnobMove[] = KNOB_NAMES.flatMap((parameter) =>
  DIRECTIONS.flatMap((direction) =>
    MAGNITUDES.map((magnitude): KnobMove => ({ intent: "run", parameter, direction, magnitude })),
  ),
);

/** The 26 actions of `knobs-v1`. A policy's outputs follow this order. */
export const KNOB_ACTIONS: readonly (KnobMove | { intent: "restore_best" | "submit" })[] = [
  ...KNOB_MOVES,
  { intent: "restore_best" },
  { intent: "submit" },
];

export function changeOf({ parameter, direction, magnitude }: Omit<KnobMove, "intent">): number {
  return KNOB_STEPS[parameter][magnitude] * (direction === "increase" ? 1 : -1);
}
