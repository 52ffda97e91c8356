import { concat, isKnown, knownPrefix, mayStartWith, show, type Text, unknown } from "../../text/text.ts";
import type { DiskView, Invocation } from "../invocation.ts";

/** A path as seen from a folder that the program has moved to. */
export function within(folder: Text, path: Text): Text {
  if (folder === "." || folder === "" || knownPrefix(path).startsWith("/")) return path;
  return mayStartWith(path, "/") ? unknown(show(path)) : concat(folder, "/", path);
}

/** What is at a path before the command runs. The command may change that, so it is only a hint. */
export function kindOnDisk(call: Invocation, path: Text): ReturnType<DiskView["kindOf"]> {
  const absolute = call.disk && within(call.cwd, path);
  return absolute && isKnown(absolute) ? call.disk?.kindOf(absolute) : undefined;
}
