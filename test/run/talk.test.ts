import { describe, expect, it } from "vitest";
import { newestRows } from "../../src/store/queries/ledger.js";
import { play } from "../support/playing.js";
import { BACK_ENDS, NEVER_STALE, openSite } from "../support/site.js";
import { sociable } from "../support/villager-script.js";
import { CAST, yard } from "../support/yard.js";

const SECRET = "the key is under the oak";

/** Ada can reach only Bo, and Bo only Cy. */
const chain = {
  ...yard,
  world: () => ({
    ...yard.world(undefined, null),
    view: (self) => ({ sees: self < CAST.length ? [{ id: self + 1 }] : [] }),
  }),
};

/** Knows nothing but what its prompt holds. */
function gossip({ prompt, choices }) {
  if (!choices) return JSON.stringify({ says: prompt.includes(SECRET) ? `Psst, ${SECRET}.` : "Fine day." });
  return sociable({ choices });
}

describe.each(BACK_ENDS)("talk on %s", (backEnd) => {
  it("carries what only Ada knows to Cy through Bo, and said_by traces its way", async () => {
    const site = await openSite(backEnd, { model: { answer: gossip, bothLoaded: true } });
    site.configure("thought.json", {
      ...NEVER_STALE,
      speech: { turns: 1, memories_shown: 8 },
      reflection: { on: false },
    });
    const { tick, until } = await play(site, chain);
    tick({ memories: [{ character: 1, kind: "saw", text: SECRET, weight: 10 }] });

    const { sql } = await site.open("visit");
    const heard = () =>
      sql("SELECT villager, said_by FROM memory WHERE kind = 'heard' AND text LIKE $1 GROUP BY 1, 2 ORDER BY min(id)", [
        `%${SECRET}%`,
      ]);
    await until(async () => (await heard()).length === 2);
    expect(await heard()).toEqual([
      { villager: "Bo", said_by: 1 },
      { villager: "Cy", said_by: 2 },
    ]);
  });

  it("keeps a line that names a stranger as a refused row, and nobody hears it", async () => {
    const tattle = (asked) => (asked.choices ? sociable(asked) : '{"says":"I saw Cy do it."}');
    const site = await openSite(backEnd, { model: { answer: tattle } });
    site.configure("thought.json", { ...NEVER_STALE, reflection: { on: false } });
    const busyBo = { ...chain, world: () => ({ ...chain.world(), busy: (id) => (id === 2 ? "asleep" : undefined) }) };
    const { planner, rows, until } = await play(site, busyBo);
    await until(() => rows.some(({ kind }) => kind === "line"));
    await planner.save();

    const { sql } = await site.open("visit");
    expect(await newestRows(sql, { kind: "line" }, { limit: 1 })).toMatchObject([
      { villager: "Ada", failed: "grounding", answer: '{"says":"I saw Cy do it."}' },
    ]);
    expect(await sql("SELECT id FROM memory")).toEqual([]);
  });
});
