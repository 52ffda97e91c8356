import type { Command } from "commander";

/** Each part's file exports `show`, which prints its example. */
const PARTS: (() => Promise<{ show(): Promise<void> }>)[] = [
  () => import("./action.ts"),
  () => import("./design.ts"),
  () => import("./clearance.ts"),
];

export function define(command: Command): void {
  command.action(async () => {
    for (const load of PARTS) {
      await (await load()).show();
      console.log();
    }
  });
}
