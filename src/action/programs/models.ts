import { FILE_CHANGERS } from "./coreutils/files.ts";
import { FILTERS } from "./coreutils/filters.ts";
import { mktemp } from "./coreutils/mktemp.ts";
import { PRINTERS } from "./coreutils/printers.ts";
import { TRANSFERS } from "./coreutils/transfer.ts";
import type { ProgramModel } from "./invocation.ts";
import { sed } from "./scripts/sed.ts";
import { find } from "./search/find.ts";
import { GREPS } from "./search/grep.ts";
import { xargs } from "./search/xargs.ts";
import { WRAPPERS } from "./wrappers.ts";

/** The model of each program that is understood, by name. */
export const MODELS: ReadonlyMap<string, ProgramModel> = new Map(
  Object.entries({
    ...FILTERS,
    ...PRINTERS,
    ...FILE_CHANGERS,
    ...TRANSFERS,
    ...GREPS,
    ...WRAPPERS,
    mktemp,
    sed,
    find,
    xargs,
  }),
);
