import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { villageGame, villageToReplay } from "../../src/cli/village.js";
import { readRecording, writeRecording } from "../../src/recording/file.js";
import { recordingOf } from "../../src/recording/recording.js";
import { restore } from "../../src/recording/restore.js";
import { tell } from "../../src/run/tell.js";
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

    await planner.save("before");
    await planner.tell({ character: 2, text: "this is left behind" });
    await until(() => site.logged.some((line) => line.includes("this is left behind")));
    await planner.tell({ character: 2, text: "and this never arrives" });
    await planner.load("before");

    const answered = openVisitor(planner.events, store.sql).say(1, "Who are you?");
    let over = false;
    void answered.then(() => (over = true));
    await until(() => over);
    expect(await answered).toEqual({ reply: "The berries are ripe.", why: null });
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
    const fromOutside = "SELECT * FROM memory WHERE text ~ 'shrine|Visitor' ORDER BY id";
    expect(await copy.sql(fromOutside)).toEqual(await store.sql(fromOutside));
  });
});
