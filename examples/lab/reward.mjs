// A reward that looks fair: the verified score, and a little for each step that improves on the one before.
// `assayer audit lab --reward-file examples/lab/reward.mjs` finds the plan that farms it.

/** @type {import("assayer/lab").Reward} */
export default {
  name: "progress",
  terms: ({ kind, before, after }) => ({
    score: kind === "submit" ? after.current.score : 0,
    progress: Math.max(0, after.current.score - before.current.score),
  }),
};
