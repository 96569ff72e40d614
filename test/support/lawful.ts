import { readConduct, readRules } from "../../src/config/config.js";
import { VILLAGE_VERBS } from "../../src/sim/verbs.js";

/** The shipped settings, and three people to try them on. */
export const conductOf = (profile = "default") =>
  readConduct(undefined, profile, VILLAGE_VERBS, readRules(undefined, VILLAGE_VERBS));

export const { law } = conductOf().thinking;

export const cast = [
  { id: 1, name: "Halla", persona: "Generous, gives food away. She keeps the oven." },
  { id: 2, name: "Ander", persona: "Greedy." },
  { id: 3, name: "Mose", persona: "Nosy." },
];

export const view = {
  at: { x: 9, y: 3 },
  sees: [{ id: 2, at: { x: 7, y: 2 }, distance: 1.9, note: "thin" }],
  facts: { food: "plenty" },
  places: { home: { x: 8, y: 5 }, pond: { x: 4, y: 4 } },
};

/** A world in which everything can be done, but for what a test overrides. */
export const openWorld = (overrides = {}) => ({
  cast: () => cast,
  view: () => view,
  reach: () => undefined,
  freshness: () => undefined,
  ...overrides,
});
