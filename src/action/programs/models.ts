import type { ProgramModel } from "./invocation.ts";

/** The model of each program that is understood, by name. */
export const MODELS: ReadonlyMap<string, ProgramModel> = new Map();
