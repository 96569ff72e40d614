import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { shipped } from "../../src/base/package.js";
import { villageGame, villageToReplay } from "../../src/cli/village.js";
import { retry } from "../../src/jobs/client.js";
import { readRecording } from "../../src/recording/file.js";
import type { Recording } from "../../src/recording/recording.js";
import { recordingOf } from "../../src/recording/recording.js";
import { rejudge } from "../../src/recording/rejudge.js";
import { replayToEnd } from "../../src/recording/replay.js";
import { restore } from "../../src/recording/restore.js";
import { migrate } from "../../src/store/migrate.js";
import { findPrunable } from "../../src/store/prune.js";
import { reportOn } from "../../src/store/queries/report.js";
import { readRow } from "../../src/store/queries/row-detail.js";
import type { ProposalRow } from "../../src/store/tables/proposal.js";
import { storyOf } from "../../src/web/story.js";
import { play } from "../support/playing.js";
import type { Site } from "../support/site.js";
import { BACK_ENDS, openSite } from "../support/site.js";
import { expectSound, replayed } from "../support/sound.js";
import { sociable } from "../support/villager-script.js";

const MAP = ["########", "#H.*..H#", "#..~~..#", "#*.~~.*#", "#..H...#", "########"].join("\n");
const LAST_SAVE = { tick: 429, state_sha256: "93c0cf4ed07336c67858ebacdd4dab2dd8e1cbff78031c3bf29df0773c19f557" };
/** This plan was answered after the last boundary, so the next run adopts it. */
const UNADOPTED = 42;
/** The fixture's one failed request was retried in its day. This copy of it is still to be answered. */
const FAILED = 1000;
const COPY_FAILED = `INSERT INTO request (id, run, kind, tick, villager, topic, view)
  SELECT ${FAILED}, run, kind, tick, villager, topic, view FROM request WHERE id = 2`;

function fixture(name: string): string {
  return gunzipSync(readFileSync(shipped(`test/fixtures/${name}.gz`))).toString();
}

function recorded(site: Site, name: string): Promise<Recording> {
  const file = join(site.folder, name);
  writeFileSync(file, fixture(name));
  return readRecording(file);
}

/** Takes the site's store back to that release's three migrations, and fills it with the fixture's rows. */
async function storeAsReleased(site: Site): Promise<void> {
  const folder = join(site.folder, "migrations");
  cpSync(shipped("migrations"), folder, {
    recursive: true,
    filter: (path) => !/\/(?!000[123])\d{4}_\w+\.sql$/.test(path),
  });
  const store = await site.open("run");
  await store.transaction(async (sql) => {
    await sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    await migrate(sql, folder);
    await sql(fixture("store-0.1.0.sql"));
  });
  await store.close();
}

describe.each(BACK_ENDS)("a world that release 0.1.0 stored, on %s", (backEnd) => {
  it("opens whole, replays, resumes with its own cast, retries an old request, and then replays across both runs", async () => {
    const site = await openSite(backEnd, { model: { answer: sociable, width: 4 } });
    writeFileSync(join(site.config, "map.txt"), MAP);
    await storeAsReleased(site);

    await site.visit(async (store) => {
      expect(await reportOn(store)).toMatchObject({ ...LAST_SAVE, accepted: 18, refused: 3, failed_calls: 1 });
      expect(await findPrunable(store.sql, LAST_SAVE.tick)).toMatchObject({ calls: 0 });
      const recording = await recordingOf(store);
      expect(await replayToEnd(recording, villageToReplay(recording))).toMatchObject({ ...LAST_SAVE, adopted: 36 });
      expect(await rejudge(recording, (law) => ({ ...law, length: 6 }))).toMatchObject({
        before: { accepted: 18, shape: 2, freshness: 1 },
        after: { accepted: 19, shape: 1, freshness: 1 },
      });
      const first = (await readRow(store.sql, 1)) as ProposalRow;
      expect((await storyOf(store.sql, first)).asked?.words).toBe("plans wait, go 3,2 (it is hot)");
    });

    const { planner, until, rows } = await play(site, villageGame(site.config));
    expect(planner.tick).toBe(LAST_SAVE.tick);
    await until(() => rows.length > 3);
    const { store, queue } = planner.internals;
    expect(planner.world.cast()[0]?.persona).toMatch(/^Generous, gives food away\. She kept/);
    await store.sql(COPY_FAILED);
    expect((await retry(store.sql, queue, FAILED, async () => {})).row).toMatchObject({
      settings: { form: "object" },
      reason: expect.stringContaining("overtaken"),
    });
    await planner.finish();
    expect(await store.sql("SELECT FROM adoption WHERE request = $1", [UNADOPTED])).toHaveLength(1);
    await expectSound(store);
  });
});

describe("a recording that release 0.1.0 wrote", () => {
  it("is restored with all its rows", async () => {
    const site = await openSite(BACK_ENDS[0] as string);
    const recording = await recorded(site, "recording-0.1.0.jsonl");
    const store = await site.open("run");
    await restore(recording, villageToReplay(recording), store);
    expect(await store.sql("SELECT (SELECT count(*) FROM proposal) AS rows, count(*) AS memories FROM memory")).toEqual(
      [{ rows: 41, memories: 89 }],
    );
  });

  it("replays, if it is the day that was shipped", async () => {
    const day = await recorded(await openSite(BACK_ENDS[0] as string, { bare: true }), "day-0.1.0.jsonl");
    expect(await replayed(day)).toBe(2000);
  });
});
