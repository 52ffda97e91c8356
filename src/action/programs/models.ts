import { COMPRESSORS } from "./archives/compressors.ts";
import { tar } from "./archives/tar.ts";
import { ZIPS } from "./archives/zip.ts";
import { FILE_CHANGERS } from "./coreutils/files.ts";
import { FILTERS } from "./coreutils/filters.ts";
import { mktemp } from "./coreutils/mktemp.ts";
import { PRINTERS } from "./coreutils/printers.ts";
import { TRANSFERS } from "./coreutils/transfer.ts";
import { named } from "./engine/program.ts";
import { git } from "./git/git.ts";
import type { ProgramModel } from "./invocation.ts";
import { curl } from "./network/curl.ts";
import { REMOTE_CLIENTS } from "./network/remote.ts";
import { wget } from "./network/wget.ts";
import { patch } from "./patch.ts";
import { awk } from "./scripts/awk.ts";
import { sed } from "./scripts/sed.ts";
import { find } from "./search/find.ts";
import { GREPS } from "./search/grep.ts";
import { xargs } from "./search/xargs.ts";
import { CODE_RUNNERS, SYSTEM } from "./system.ts";
import { VIEWERS } from "./viewers.ts";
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
    ...COMPRESSORS,
    ...ZIPS,
    ...VIEWERS,
    ...REMOTE_CLIENTS,
    ...SYSTEM,
    ...CODE_RUNNERS,
    ...named("awk gawk mawk nawk", awk),
    mktemp,
    sed,
    find,
    xargs,
    tar,
    patch,
    git,
    curl,
    wget,
  }),
);
