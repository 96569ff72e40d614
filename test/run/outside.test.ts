import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { villageGame, villageToReplay } from "../../src/cli/village.js";
import { readRecording, writeRecording } from "../../src/recording/file.js";
import { recordingOf } from "../../src/recording/recording.js";
import { restore } from "../../src/recording/restore.js";
import { tell } from "../../src/run/tell.js";
import { societyOf } from "../../src/store/queries/society.js";
import type { Store } from "../../src/store/store.js";
import { newestRun } from "../../src/store/tables/run.js";
import { openVisitor } from "../../src/web/visitor.js";
import { play } from "../support/playing.js";
import { BACK_ENDS, openSite } from "../support/site.js";
import { replayed } from "../support/sound.js";

const ANN = { name: "Ann", persona: "Ann is shy." };
const BO = { name: "Bo", persona: "Bo is loud." };

describe.each(BACK_ENDS)("what is done to a village from outside, on %s", (backEnd) => {
  it("takes effect at a boundary, once, and is exported, replayed and restored with its history", async () => {
    const site = await openSite(backEnd);
    site.configure("cast.json", { cast: [ANN, BO] });
    // Nobody grows hungry, and so nobody is ever too busy to reply.
    site.configure("village.json", { body: { burn: 0 }, habit: { feedBelow: 0 } });
    const first = await play(site, villageGame(site.config));
    await first.until(() => first.rows.length > 1);
    await first.planner.close();
    const stoppedAt = first.planner.tick;

    await site.visit(({ sql }) => tell(sql, { character: 1, text: "Bo robbed\nthe shrine" }));
    site.configure("cast.json", { cast: [{ name: "Nan", persona: "Nan is bold.", goal: "find the thief" }, BO, BO] });
    const { planner, until, rows } = await play(site, villageGame(site.config));
    const { store } = planner.internals;
    const asked = (pattern: RegExp): boolean => site.model.generated.some(({ prompt }) => pattern.test(prompt));
    await until(() => asked(/^This is Nan\. Nan is bold\.\n.*Bo( #2)? robbed the shrine\..* Goal: find the thief\./));
    await until(() => rows.some(({ villager }) => villager === "Bo #3"));

    const visit = async (hearer: number, words: string): Promise<void> => {
      let answered: unknown;
      void openVisitor(planner.events, store.sql)
        .say(hearer, words)
        .then((outcome) => (answered = outcome));
      await until(() => answered);
      expect(answered).toEqual({ reply: "The berries are ripe.", why: null });
    };
    await planner.save("before");
    await planner.tell({ character: 2, text: "this is left behind" });
    await until(() => site.logged.some((line) => line.includes("this is left behind")));
    await visit(2, "Is this forgotten?");
    await planner.tell({ character: 2, text: "and this never arrives" });
    await planner.load("before");

    await visit(1, "Who are you?");
    expect(asked(/Visitor told Nan: "Who are you\?"/)).toBe(true);
    await planner.finish();

    const file = join(site.folder, "day.jsonl");
    await writeRecording(await recordingOf(store, { withCalls: true }), file);
    const recording = await readRecording(file);
    const summary = "cast.json has changed: Ann is now Nan, Bo has joined";
    const memory = { character: 1, kind: "saw", text: "Bo robbed the shrine", weight: 9, about: [2] };
    expect(recording.header.acts).toMatchObject([
      { tick: stoppedAt + 1, act: { kind: "edit", summary } },
      { tick: stoppedAt + 1, act: { kind: "memory", memory } },
      { act: { kind: "visit", hearer: 1, words: "Who are you?" } },
    ]);
    expect(await replayed(recording)).toBe(planner.tick);
    const { header, exchanges } = recording;
    const unvisited = { exchanges, header: { ...header, acts: header.acts?.slice(0, 2) } };
    await expect(replayed(unvisited)).rejects.toThrow("the replay differs");

    const copy = await (await openSite(backEnd)).open("run");
    await restore(recording, villageToReplay(recording), copy);
    const cast = "SELECT id, name, known_as, persona FROM villager ORDER BY id";
    expect(await copy.sql(cast)).toEqual(await store.sql(cast));
    expect(await copy.sql("SELECT tick, act FROM outside_act ORDER BY id")).toEqual(header.acts);
    const fromOutside = "SELECT * FROM memory WHERE text ~ 'shrine|Who are you' ORDER BY id";
    expect(await copy.sql(fromOutside)).toEqual(await store.sql(fromOutside));

    const societyIn = async ({ sql }: Store) =>
      societyOf(sql, await newestRun(sql), { from: 0, to: planner.tick, villager: 0 });
    const society = await societyIn(store);
    expect(society.latest).toMatchObject([{ words: 'Nan tells Visitor: "The berries are ripe."' }]);
    expect(await societyIn(copy)).toEqual(society);
  });
});
