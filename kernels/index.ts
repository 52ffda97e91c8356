export { invert, multiplyAdd } from "./dense";
export {
  modeFilter,
  plan,
  planeFilter,
  pointWeights,
  poloidalTable,
  poloidalWeights,
  toroidalTable,
  toroidalWeights,
} from "./layout";
export { addScaled, advance, keepFreeForces, precondition } from "./step";
export { computeForces, measure, setProfiles } from "./sweep";
