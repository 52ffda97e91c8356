import { workerData } from "node:worker_threads";
import { init } from "z3-solver";
import { describeError } from "../../core/errors.ts";
import type { Channel, Query, Reply } from "./z3.ts";

const { port, signal }: Channel = workerData;

function reply(message: Reply): void {
  port.postMessage(message);
  Atomics.add(signal, 0, 1);
  Atomics.notify(signal, 0);
}

try {
  const { Z3, em } = await init();
  const config = Z3.mk_config();

  // The package's asynchronous call sometimes garbles its text, and `ccall` would copy it onto a small stack.
  const evaluate = (context: unknown, text: string): string => {
    const bytes = Buffer.from(`${text}\0`, "latin1");
    const pointer = em._malloc(bytes.length);
    em.HEAPU8.set(bytes, pointer);
    const output = em.ccall("Z3_eval_smtlib2_string", "string", ["number", "number"], [context, pointer]);
    em._free(pointer);
    return output;
  };

  const resident = Z3.mk_context(config);

  // A model comes from a new context, so that no witness depends on an earlier query.
  const solveAfresh = ({ script, symbols }: Query): Reply => {
    const context = Z3.mk_context(config);
    const output = evaluate(context, `(push)${script}`);
    const values = output === "sat\n" ? evaluate(context, `(get-value (${symbols.join(" ")}))`) : "";
    Z3.del_context(context);
    return { output, values };
  };

  const answer = (query: Query): Reply => {
    const output = evaluate(resident, `(push)${query.script}(pop)`);
    return output === "sat\n" && query.symbols.length > 0 ? solveAfresh(query) : { output, values: "" };
  };

  port.on("message", (query: Query) => {
    try {
      reply(answer(query));
    } catch (error) {
      reply({ failure: describeError(error) });
    }
  });
  reply({ output: "", values: "" });
} catch (error) {
  reply({ failure: describeError(error) });
}
