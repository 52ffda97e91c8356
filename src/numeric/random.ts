/** Seeded random numbers: the same seed gives the same stream on every machine. Not for secrets. */
export class Random {
  // The state of sfc32, a small fast chaotic generator with a counter.
  private a = 0x243f6a88;
  private b = 0x13198a2e;
  private c = 0x299f31d0;
  private counter = 1;

  /** Each list of parts names its own stream, as in `new Random(seed, "train", index)`. */
  constructor(...seed: (number | string)[]) {
    const text = JSON.stringify(seed);
    for (let index = 0; index < text.length; index++) {
      this.a ^= Math.imul(text.charCodeAt(index), 0x9e3779b1);
      this.skip(3);
    }
    this.skip(15);
  }

  /** Uniform on [low, high). */
  uniform(low = 0, high = 1): number {
    const unit = ((this.nextWord() >>> 6) * 2 ** 27 + (this.nextWord() >>> 5)) / 2 ** 53;
    return low + (high - low) * unit;
  }

  /** Uniform on 0 … count − 1. */
  integer(count: number): number {
    return Math.floor(this.uniform() * count);
  }

  normal(mean = 0, deviation = 1): number {
    const radius = Math.sqrt(-2 * Math.log(1 - this.uniform()));
    return mean + deviation * radius * Math.cos(2 * Math.PI * this.uniform());
  }

  pick<T>(items: readonly T[]): T {
    return items[this.integer(items.length)];
  }

  shuffled<T>(items: readonly T[]): T[] {
    const result = [...items];
    for (let last = result.length - 1; last > 0; last--) {
      const other = this.integer(last + 1);
      [result[last], result[other]] = [result[other], result[last]];
    }
    return result;
  }

  private skip(count: number): void {
    for (let step = 0; step < count; step++) this.nextWord();
  }

  private nextWord(): number {
    const word = (this.a + this.b + this.counter) | 0;
    this.counter = (this.counter + 1) | 0;
    this.a = this.b ^ (this.b >>> 9);
    this.b = (this.c + (this.c << 3)) | 0;
    this.c = (((this.c << 21) | (this.c >>> 11)) + word) | 0;
    return word >>> 0;
  }
}
