/** Past this many combinations, alternatives are merged where they can be. */
const MAX_COMBINATIONS = 16;

/**
 * Lets straight-line code explore alternatives: it is run again and again, and each run takes the next
 * combination of answers, depth first.
 */
export class Choices {
  private readonly made: ({ chosen: number; count: number } | { value: unknown })[] = [];
  private position = 0;
  private combinations = 1;

  /** One of `count` alternatives. */
  next(count: number): number {
    this.made[this.position] ??= { chosen: 0, count };
    this.combinations *= count;
    return (this.made[this.position++] as { chosen: number }).chosen;
  }

  canAfford(count: number): boolean {
    return count === 1 || this.combinations * count <= MAX_COMBINATIONS;
  }

  /** Computes a value once for all the runs that agree up to here. */
  remembered<T>(compute: () => T): T {
    this.made[this.position] ??= { value: compute() };
    return (this.made[this.position++] as { value: T }).value;
  }

  /** Moves on to the next combination; false when there is none. */
  advance(): boolean {
    this.position = 0;
    this.combinations = 1;
    for (let last = this.made.at(-1); last; last = this.made.at(-1)) {
      if ("count" in last && ++last.chosen < last.count) return true;
      this.made.pop();
    }
    return false;
  }
}
