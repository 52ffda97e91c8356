import type { Command } from "commander";
import { InputError } from "../../core/errors.ts";
import { writeKeys } from "../../core/receipts/keys.ts";
import { printable } from "../../core/terminal.ts";

export function define(command: Command): void {
  command.argument("<name>", "writes NAME.key and NAME.pub").action((name: string) => {
    if (name === "") throw new InputError("the name is empty");
    const { id } = writeKeys(name);
    console.log(printable(`Wrote ${name}.key (keep it secret) and ${name}.pub (give it to whoever checks).`));
    console.log(`Key id: ${id}`);
  });
}
