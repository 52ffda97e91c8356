import { type Boundary, surfaceOf } from "./boundary/boundary.ts";
import { sectionAt, valueAt } from "./boundary/section.ts";
import type { Equilibrium } from "./equilibrium/types.ts";
import { iotaAt } from "./metrics/field.ts";
import { closedRange, extremes } from "./metrics/fourier.ts";

export type Point = [x: number, y: number];
type Span = { min: number; max: number };

/** A plot area in the picture, and the data that it spans. */
export interface Frame {
  left: number;
  top: number;
  width: number;
  height: number;
  x: Span;
  y: Span;
}

const WIDTH = 1000;
const PANEL = 190;
const MARGIN = 58;
const PROFILE_TOP = PANEL + 2 * MARGIN + 10;
const ZETAS = closedRange(0, Math.PI, 4);
const THETAS = Array.from(closedRange(0, 2 * Math.PI, 181));
/** Inner surfaces are drawn at these shares of the minor radius. */
const RADII = [0.2, 0.4, 0.6, 0.8];
export const COLOURS = { boundary: "#1b4f9c", surface: "#8fb0dc", grid: "#e3e3e3", text: "#222" };

/** Cross-sections over half a field period and, with an equilibrium, its flux surfaces and rotational transform. */
export function plotDesign(boundary: Boundary, equilibrium?: Equilibrium): string {
  const height = PROFILE_TOP + (equilibrium ? PANEL + MARGIN : -MARGIN / 2);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}" height="${height}"`,
    ` font-family="sans-serif" font-size="12" fill="${COLOURS.text}" role="img">`,
    "<title>Cross-sections and rotational transform</title>",
    '<rect width="100%" height="100%" fill="white"/>',
    ...crossSections(boundary, equilibrium),
    ...(equilibrium ? transformProfile(equilibrium) : []),
    "</svg>\n",
  ].join("\n");
}

function outline(surface: Boundary, zeta: number): Point[] {
  const { r, z } = sectionAt(surface, zeta);
  return THETAS.map((theta) => [valueAt(r, theta), valueAt(z, theta)]);
}

function crossSections(boundary: Boundary, equilibrium?: Equilibrium): string[] {
  const outlines = Array.from(ZETAS, (zeta) => outline(boundary, zeta));
  const [r, z] = [0, 1].map((axis) => extremes(Float64Array.from(outlines.flat(), (point) => point[axis])));
  // One scale for both axes and all panels, so that shapes are true and comparable.
  const side = 1.1 * Math.max(r.max - r.min, z.max - z.min) || 1;
  const square = ({ min, max }: Span): Span => ({ min: (min + max - side) / 2, max: (min + max + side) / 2 });
  const inner = equilibrium
    ? RADII.map((rho) => surfaceOf(equilibrium, Math.round(rho ** 2 * (equilibrium.ns - 1))))
    : [];

  return outlines.flatMap((points, index) => {
    const zeta = ZETAS[index];
    const left = MARGIN + index * (PANEL + MARGIN - 4);
    const frame = { left, top: MARGIN - 20, width: PANEL, height: PANEL, x: square(r), y: square(z) };
    const degrees = Number(((zeta * 180) / Math.PI / boundary.n_field_periods).toFixed(1));
    const axis = equilibrium ? [place(frame, outline(surfaceOf(equilibrium, 0), zeta)[0])] : [];
    return [
      ...axes(frame, `φ = ${degrees}°`, "R (m)", index === 0 ? "Z (m)" : ""),
      ...inner.map((surface) => curve(frame, outline(surface, zeta), COLOURS.surface, 1)),
      curve(frame, points, COLOURS.boundary, 2),
      ...axis.map(([x, y]) => `<circle cx="${x}" cy="${y}" r="2" fill="${COLOURS.boundary}"/>`),
    ];
  });
}

function transformProfile(equilibrium: Equilibrium): string[] {
  const interior = Array.from(equilibrium.iota, (iota, h): Point => [(h + 0.5) / (equilibrium.ns - 1), iota]);
  const points: Point[] = [[0, iotaAt(equilibrium, "axis")], ...interior, [1, iotaAt(equilibrium, "edge")]];
  const { min, max } = extremes(Float64Array.from(points, ([, iota]) => iota));
  const padding = Math.max(0.1 * (max - min), 0.005);
  const [x, y] = [
    { min: 0, max: 1 },
    { min: min - padding, max: max + padding },
  ];
  const frame = { left: MARGIN, top: PROFILE_TOP, width: WIDTH - MARGIN - 20, height: PANEL, x, y };
  return [
    ...axes(frame, "Rotational transform", "normalised toroidal flux s", "ι"),
    curve(frame, points, COLOURS.boundary, 2),
  ];
}

export function place({ left, top, width, height, x, y }: Frame, point: Point): Point {
  const across = left + (width * (point[0] - x.min)) / (x.max - x.min);
  const down = top + (height * (y.max - point[1])) / (y.max - y.min);
  return [Number(across.toFixed(1)), Number(down.toFixed(1))];
}

export function curve(frame: Frame, points: Point[], colour: string, width: number): string {
  const path = points.map((point) => place(frame, point)).join(" ");
  return `<polyline points="${path}" fill="none" stroke="${colour}" stroke-width="${width}"/>`;
}

export function axes(frame: Frame, title: string, xLabel: string, yLabel: string): string[] {
  const { left, top, width, height, x, y } = frame;
  const bottom = top + height;
  const label = (text: string | number, across: number, down: number, anchor = "middle"): string =>
    `<text x="${across}" y="${down}" text-anchor="${anchor}">${text}</text>`;
  const rule = (path: string): string => `<path d="${path}" stroke="${COLOURS.grid}"/>`;
  return [
    ...ticks(x).flatMap((tick) => {
      const [across] = place(frame, [tick, y.min]);
      return [rule(`M${across} ${top}V${bottom}`), label(tick, across, bottom + 15)];
    }),
    ...ticks(y).flatMap((tick) => {
      const [, down] = place(frame, [x.min, tick]);
      return [rule(`M${left} ${down}h${width}`), label(tick, left - 5, down + 4, "end")];
    }),
    `<rect x="${left}" y="${top}" width="${width}" height="${height}" fill="none" stroke="${COLOURS.text}"/>`,
    label(title, left + width / 2, top - 10),
    label(xLabel, left + width / 2, bottom + 33),
    label(yLabel, left - 5, top - 10, "end"),
  ];
}

/** Up to six round numbers within the span. */
function ticks({ min, max }: Span): number[] {
  const least = (max - min) / 5;
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
  const first = Math.ceil(min / step);
  const count = Math.floor(max / step) - first + 1;
  return Array.from({ length: count }, (_, index) => Number(((first + index) * step).toPrecision(10)));
}
