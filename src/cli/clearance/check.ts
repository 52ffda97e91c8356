import type { Command } from "commander";
import { InputError } from "../../core/errors.ts";
import { readJson } from "../../core/input/json.ts";
import { MEBIBYTE } from "../../core/input/text.ts";
import { addCheckFlags, type CheckFlags, runCheck } from "../shared/check.ts";
import { describeEvidence } from "./details.ts";
import { addPromiseFlags, openVerifier, type PromiseFlags } from "./flags.ts";

const MAX_CERTIFICATE_BYTES = 256 * MEBIBYTE;
const KEY_HELP = "the certifier's public key; with --receipt, give --key again with your private key";

interface Flags extends CheckFlags, PromiseFlags {
  opening?: string;
}

export function define(command: Command): void {
  addPromiseFlags(addCheckFlags(command, KEY_HELP))
    .argument("[certificate]", "what `clearance certify` wrote")
    .option("--opening <file>", "open a sealed certificate, and recheck it in full")
    .action(async (file: string | undefined, flags: Flags) => {
      const verifier = openVerifier(flags, flags.key ?? []);
      if (flags.opening && flags.batch) throw new InputError("in a batch, each line carries its own `opening`");
      if (flags.opening && flags.receipt) console.error("warning: the receipt holds the opening, and so every reading");
      const read = (path?: string): unknown => (path === undefined ? path : readJson(path, MAX_CERTIFICATE_BYTES));
      const proposal = file === undefined ? undefined : { certificate: read(file), opening: read(flags.opening) };
      const inputs = [file, flags.promise, flags.opening];
      await runCheck({ verifier, proposal, usage: "a CERTIFICATE", details: describeEvidence, inputs }, flags);
    });
}
