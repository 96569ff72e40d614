import { villageGame } from "../../src/cli/village.js";
import { readSettings } from "../../src/config/config.js";
import { judge } from "../../src/law/request.js";
import { verdictOf } from "../../src/law/verdict.js";

/** The shipped village's settings, and three people to try them on. */
export const villageSettings = (profile = "default") => readSettings(undefined, profile, villageGame(undefined));

export const { law } = villageSettings();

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

/**
 * What the boundary receives once a worker has judged this answer. A plan is in the terse form of stored rows, which is
 * the shortest to write.
 */
export function answered(request, answer, { grounding = [1, 2, 3], shown = [], people = cast, talk = "says" } = {}) {
  const form = request.asking.topic.kind === "plan" ? "terse" : talk;
  const { content, refusal } = judge(answer, request.asking, { law, cast: people, form, grounding, shown });
  const row = { ...verdictOf(refusal), grounding };
  return { ...request, ending: "done", row, content, adoptable: !refusal, calls: [] };
}
