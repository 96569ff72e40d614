import type { Game } from "../../src/game/game.js";
import type { World } from "../../src/game/world.js";
import { VILLAGE_VERBS } from "../../src/sim/verbs.js";

export const CAST = ["Ada", "Bo", "Cy"].map((name, index) => ({ id: index + 1, name, persona: "Stands about." }));

/** The least of games: three people who stand in sight of each other, and can reach everything. */
export const yard: Game<World> = {
  game: "yard",
  verbs: VILLAGE_VERBS,
  world: () => ({
    cast: () => CAST,
    view: (self) => ({
      sees: CAST.filter(({ id }) => id !== self).map(({ id }) => ({ id })),
      places: { home: { x: 1, y: 1 }, square: { x: 2, y: 2 } },
    }),
    reach: () => undefined,
    freshness: () => undefined,
  }),
};
