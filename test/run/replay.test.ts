import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { villageGame } from "../../src/cli/village.js";
import { readRecording, writeRecording } from "../../src/recording/file.js";
import { recordingOf } from "../../src/recording/recording.js";
import { newestRows } from "../../src/store/queries/ledger.js";
import { play } from "../support/playing.js";
import { BACK_ENDS, NEVER_STALE, openSite } from "../support/site.js";
import { expectSound, replayed } from "../support/sound.js";
import { usualAnswer } from "../support/stand-in.js";
import { sociable, written } from "../support/villager-script.js";

const MAP = ["########", "#H.*..H#", "#..~~..#", "#*.~~.*#", "#..H...#", "########"].join("\n");

describe.each(BACK_ENDS)("a stored village on %s", (backEnd) => {
  it("refuses a walk into the pond by reach when it is due, in one row, and never posts it", async () => {
    const site = await openSite(backEnd);
    writeFileSync(join(site.config, "map.txt"), MAP);
    site.model.script((asked) =>
      site.model.generated.length === 1
        ? written({ verb: "wait" }, { verb: "go", where: { x: 3, y: 2 } })
        : usualAnswer(asked),
    );
    const { planner, until, rows } = await play(site, villageGame(site.config, { villagers: 3 }));
    const posted = new Set<string>();
    await until(() => {
      for (const { step } of planner.orders) posted.add(JSON.stringify(step.args.where));
      return rows.some(({ kind }) => kind === "step") && rows.length > 5;
    });
    expect(posted).not.toContain('{"x":3,"y":2}');
    await planner.finish();
    await site.visit(async (store) => {
      const { villager, model, digest, prompt_sha256, verdict } = rows[0] ?? {};
      expect(verdict).toBe("accepted");
      expect(await newestRows(store.sql, { kind: "step", failed: "reach" }, { limit: 50 })).toMatchObject([
        {
          villager,
          model,
          digest,
          prompt_sha256,
          tokens_in: 0,
          tokens_out: 0,
          reason: expect.stringMatching(/^step 2: .*water/),
        },
      ]);
      await expectSound(store);
    });
  });

  it("resumes with speech and reflection turned on, and replays both runs from the store and from a file", async () => {
    const site = await openSite(backEnd, { model: { answer: sociable } });
    writeFileSync(join(site.config, "map.txt"), MAP);
    site.configure("thought.json", { ...NEVER_STALE, reflection: { threshold: 5 } });
    const game = villageGame(site.config, { villagers: 3 });
    const silent = await play(site, game, { talk: { speech: false, reflection: false } });
    await silent.until(() => silent.rows.length > 5 && silent.planner.tick > 110);
    await silent.planner.close();
    expect(silent.rows.filter(({ kind }) => kind === "line" || kind === "reflection")).toEqual([]);

    const { planner, until } = await play(site, game);
    const store = await site.open("visit");
    await until(
      async () => (await store.sql("SELECT DISTINCT kind FROM memory WHERE kind IN ('heard', 'thought')")).length === 2,
    );
    await planner.finish();
    await expectSound(store);

    const file = join(site.folder, "day.jsonl");
    await writeRecording(await recordingOf(store, { withCalls: true }), file);
    expect(await replayed(await readRecording(file))).toBe(planner.tick);
    const text = readFileSync(file, "utf8");
    writeFileSync(file, text.replaceAll('"verb":"say"', '"verb":"fly"'));
    await expect(replayed(await readRecording(file))).rejects.toThrow("the replay differs by tick");
    writeFileSync(file, text.split("\n").slice(0, 3).join("\n"));
    await expect(replayed(await readRecording(file))).rejects.toThrow("is cut short");
  });

  it("refuses an edit to its founding by name, and resumes under newer rules but does not replay", async () => {
    const site = await openSite(backEnd);
    const village = (seed?: number): ReturnType<typeof villageGame> => villageGame(site.config, { villagers: 3, seed });
    const current = village();
    const older = { ...current, replays: { ...current.replays, version: 0 } };
    const first = await play(site, older);
    await first.until(() => first.planner.tick === 20);
    await first.planner.close();

    const reseeded = { ...older, replays: { ...village(2).replays, version: 0 } };
    await expect(play(site, reseeded)).rejects.toThrow("was founded with seed = 1, and that is now 2");

    const { planner, until, rows } = await play(site, current, { profile: "reference" });
    expect(planner.tick).toBe(20);
    await until(() => rows.length > 0);
    const replay = site.visit(async (store) => replayed(await recordingOf(store)));
    await expect(replay).rejects.toThrow("ran under version 0 of the rules");
  });
});
