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

const proposalSchema = z.object({ preset: z.enum(PRESETS).nullish(), namelist: z.string().nullish() });

/** What a proposal asks to solve. A namelist keeps its own resolution and profiles, unless the proposal names a preset. */
export function parseProposal(proposal: Proposal, fallback: Preset): { subject: Subject; warnings: Reason[] } {
  const { preset, namelist } = validate(proposalSchema, proposal);
  if (namelist == null || proposal.boundary != null) {
    return { subject: { boundary: parseBoundary(proposal), preset: preset ?? fallback }, warnings: [] };
  }
  const { input, warnings } = parseIndata(namelist);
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
