import type { Physics } from "../physics/physics.ts";

/** Resolves when it is the caller's turn. */
export type Turnstile = () => Promise<void>;

/** Lets one caller go on at each turn of the event loop, so that no burst of work keeps a new request waiting. */
export function turnstile(): Turnstile {
  const waiting: (() => void)[] = [];
  const release = (): void => {
    waiting.shift()?.();
    if (waiting.length > 0) setImmediate(release);
  };
  return () =>
    new Promise((resolve) => {
      if (waiting.push(resolve) === 1) setImmediate(release);
    });
}

/** Hundreds of sessions may be waiting for the same solve. They wake one at a time. */
export function pacedPhysics(physics: Physics, turn: Turnstile): Physics {
  return { ...physics, solve: (...request) => physics.solve(...request).finally(turn) };
}
