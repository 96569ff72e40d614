import { expect, it } from "vitest";
import { remoteGame } from "../../src/serve/remote-world.js";
import { play } from "../support/playing.js";
import { openSite } from "../support/site.js";

const MEMORIES = ["a dragon came into sight and burned the mill", "Bo put 3 parcels in the post box"];

it("shows the model a served game's memories as written, and no example of the village's", async () => {
  const site = await openSite("embedded", { model: { bothLoaded: true } });
  const verbs = ["wait", "sing"].map((name) => ({ name, args: {}, span: 5, does: `${name}s` }));
  const game = remoteGame({ game: "post", verbs, rules: [], freshness: {} });
  const { planner, until } = await play(site, game, { config: undefined });
  const memories = MEMORIES.map((text) => ({ character: 1, kind: "saw" as const, text, weight: 5 }));
  planner.world.after({ tick: 1, characters: [{ id: 1, name: "Nell" }] }, "", () => planner.boundary({ memories }));

  await until(() => site.model.generated.length > 0);
  const [asked] = site.model.generated;
  for (const text of MEMORIES) expect(asked?.prompt).toContain(text);
  expect(JSON.stringify(asked)).not.toMatch(/stole food|berries|pond/);
});
