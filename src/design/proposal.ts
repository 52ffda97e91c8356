import { z } from "zod";
import { InputError } from "../core/errors.ts";
import { validate } from "../core/input/schema.ts";
import { displayName, readText } from "../core/input/text.ts";
import type { Reason } from "../core/verdict.ts";
import type { Proposal } from "../core/verifier.ts";
import { MAX_BOUNDARY_BYTES, parseBoundary, parseBoundaryJson } from "./boundary/read.ts";
import { boundaryOf } from "./evaluation/subject.ts";
import type { Subject } from "./evaluation/types.ts";
import { PRESETS, type Preset } from "./presets.ts";
import { isIndata, parseIndata } from "./vmec/indata.ts";

const presetSchema = z.object({ preset: z.enum(PRESETS).nullish() });
/** The first that a proposal has wins. With none, the proposal is itself a boundary in one of its spellings. */
const SOURCES = ["boundary", "params", "namelist"] as const;

/** What a proposal asks to solve. A namelist keeps its own resolution and profiles, unless the proposal names a preset. */
export function parseProposal(proposal: Proposal, fallback: Preset): { subject: Subject; warnings: Reason[] } {
  const { preset } = validate(presetSchema, proposal);
  const source = SOURCES.find((key) => proposal[key] != null);
  if (source !== "namelist") {
    const boundary = parseBoundary(source ? { [source]: proposal[source] } : proposal);
    return { subject: { boundary, preset: preset ?? fallback }, warnings: [] };
  }
  const { input, warnings } = parseIndata(validate(z.object({ namelist: z.string() }), proposal).namelist);
  return { subject: preset ? { boundary: boundaryOf({ input }), preset } : { input }, warnings };
}

/** A boundary in JSON or a VMEC input file, told apart by content. `preset` overrides a namelist's own settings. */
export function readProposal(file: string, preset?: Preset): Proposal {
  const name = displayName(file);
  const text = readText(file, MAX_BOUNDARY_BYTES);
  try {
    if (/^(CDF.|.HDF)/s.test(text)) throw new InputError("is a NetCDF file; `design metrics` reads a wout file");
    if (!isIndata(text)) return { boundary: parseBoundary(parseBoundaryJson(text)) };
    parseIndata(text);
    return { namelist: text, ...(preset && { preset }) };
  } catch (error) {
    throw error instanceof InputError ? new InputError(error.problem, { ...error.place, file: name }) : error;
  }
}
