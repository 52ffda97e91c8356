// Compiles kernels/ to WebAssembly, once in each precision. Further arguments go to the compiler.
import asc from "assemblyscript/asc";
import binaryen from "assemblyscript/binaryen";

const LARGEST_INLINED_FUNCTION = 5000;
const V128_ARGUMENT_WARNING = "112";

/**
 * Node 20 inlines nothing itself, so every helper without a loop is inlined here. Functions with loops stay apart,
 * each with the registers to itself. With the first kilobyte unused, a record's slots become address offsets.
 */
class Optimise {
  afterCompile(module) {
    binaryen.setOptimizeLevel(3);
    binaryen.setShrinkLevel(0);
    binaryen.setLowMemoryUnused(true);
    binaryen.setFlexibleInlineMaxSize(LARGEST_INLINED_FUNCTION);
    binaryen.setOneCallerInlineMaxSize(0);
    binaryen.setAllowInliningFunctionsWithLoops(false);
    module.runPasses(["inlining-optimizing"]);
    binaryen._BinaryenModuleOptimize(module.ref);
  }
}

for (const [name, isSingle] of Object.entries({ single: 1, double: 0 })) {
  const flags = ["--noAssert", "--runtime", "stub", "--enable", "simd", "--importMemory"];
  const variant = ["--use", `SINGLE_PRECISION=${isSingle}`, "--outFile", `dist/kernels/${name}.wasm`];
  const quiet = ["--disableWarning", V128_ARGUMENT_WARNING];
  const { error } = await asc.main([...flags, ...quiet, ...variant, "kernels/index.ts", ...process.argv.slice(2)], {
    stderr: process.stderr,
    transforms: [Optimise],
  });
  if (error) process.exit(1);
}
