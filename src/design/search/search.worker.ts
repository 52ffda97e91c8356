import { TASKS, type Task } from "./tasks.ts";

export default function perform({ name, input }: Task): unknown {
  if (!Object.hasOwn(TASKS, name)) throw new Error(`unknown task ${JSON.stringify(name)}`);
  return TASKS[name](input as never);
}
