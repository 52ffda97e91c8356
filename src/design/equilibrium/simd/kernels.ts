import { readFileSync } from "node:fs";
import { packageFile } from "../../../core/package.ts";

export type Precision = "single" | "double";
export type TableName =
  | "toroidalTable"
  | "toroidalWeights"
  | "poloidalTable"
  | "poloidalWeights"
  | "pointWeights"
  | "planeFilter"
  | "modeFilter";

/** A byte offset in the kernels' memory. */
type Address = number;

/** What kernels/index.ts exports. */
export interface Kernels extends Record<TableName, { readonly value: Address }> {
  plan(start: Address, mpol: number, ntor: number, nTheta: number, nZeta: number, ns: number): Address;
  setProfiles(pressure: Address, drive: Address, constraint: Address, phiPrime: number, byCurrent: boolean): void;
  measure(state: Address, averages: Address): number;
  computeForces(state: Address, force: Address): number;
  keepFreeForces(force: Address, gaugeFrozen: boolean, sums: Address): void;
  precondition(force: Address, lower: Address, pivot: Address, upper: Address, gauge: Address, sums: Address): void;
  advance(state: Address, velocity: Address, force: Address, keep: number, push: number, timeStep: number): void;
  addScaled(target: Address, source: Address, scale: number): void;
  invert(matrix: Address, size: number, scratch: Address): void;
  multiplyAdd(
    target: Address,
    left: Address,
    right: Address,
    rows: number,
    depth: number,
    width: number,
    scale: number,
    scratch: Address,
  ): void;
}

interface Memory {
  readonly buffer: ArrayBuffer;
  grow(pages: number): number;
}

// Node's type definitions leave WebAssembly to the DOM library.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Memory: new (limits: { initial: number }) => Memory;
  Instance: new (module: object, imports: object) => { exports: unknown };
};

const PAGE_BYTES = 65_536;
/** The kernels are compiled on the promise that the first kilobyte is unused. */
export const FIRST_ADDRESS = 1024;
const modules: Partial<Record<Precision, object>> = {};

/** Both builds of the kernels over one memory. */
export class Machine {
  readonly single: Kernels;
  readonly double: Kernels;
  private readonly memory = new WebAssembly.Memory({ initial: 1 });

  constructor() {
    this.single = this.instantiate("single");
    this.double = this.instantiate("double");
  }

  /** The memory, at least `bytes` long and zero up to there. Earlier views of it are void. */
  reset(bytes: number): ArrayBuffer {
    const missing = bytes - this.memory.buffer.byteLength;
    if (missing > 0) this.memory.grow(Math.ceil(missing / PAGE_BYTES));
    new Uint8Array(this.memory.buffer, 0, bytes).fill(0);
    return this.memory.buffer;
  }

  private instantiate(precision: Precision): Kernels {
    modules[precision] ??= new WebAssembly.Module(readFileSync(packageFile("dist", "kernels", `${precision}.wasm`)));
    return new WebAssembly.Instance(modules[precision], { env: { memory: this.memory } }).exports as Kernels;
  }
}
