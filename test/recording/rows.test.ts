import { join } from "node:path";
import { expect, it } from "vitest";
import { villageGame, villageToReplay } from "../../src/cli/village.js";
import { retry } from "../../src/jobs/client.js";
import { readRecording } from "../../src/recording/file.js";
import { restore } from "../../src/recording/restore.js";
import type { ProposalRow } from "../../src/store/tables/proposal.js";
import { finish } from "../support/command.js";
import { play } from "../support/playing.js";
import { openSite } from "../support/site.js";
import type { Reply } from "../support/stand-in.js";
import { usualAnswer } from "../support/stand-in.js";
import { written } from "../support/villager-script.js";

const LEDGER = "SELECT * FROM proposal ORDER BY id";

it("keeps every row's id and verdict through export, restore and rejudge, an overtaken retry's too", async () => {
  const site = await openSite("embedded");
  site.model.script((asked) => {
    const special: Reply[] = [
      { fault: "bad-request" },
      written({ verb: "wait" }, { verb: "go", where: { x: 999, y: 999 } }),
      "no plan",
    ];
    return special[site.model.generated.length - 1] ?? usualAnswer(asked);
  });
  const talk = { speech: false, reflection: false };
  const { planner, until, rows, failed } = await play(site, villageGame(site.config, { villagers: 3 }), { talk });
  const planned = (): Set<string> => new Set(rows.filter((row) => !row.failed).map(({ villager }) => villager));
  await until(() => planned().size === 3 && rows.some(({ kind }) => kind === "step"));
  const { store, queue } = planner.internals;
  const retried = await retry(store.sql, queue, failed[0] as number, async () => {});
  expect(retried.row?.reason).toContain("overtaken");
  await planner.finish();

  const file = join(site.folder, "world.jsonl");
  await finish(site, `export ${file}`);
  const recording = await readRecording(file);
  const scratch = await (await openSite("embedded")).open("run");
  await restore(recording, villageToReplay(recording), scratch);
  const ledger = await store.sql<ProposalRow>(LEDGER);
  expect(await scratch.sql(LEDGER)).toEqual(ledger);

  const accepted = ledger.filter(({ verdict }) => verdict === "accepted").length;
  const counts = { accepted, shape: 1, freshness: 1 };
  expect(JSON.parse((await finish(site, `rejudge ${file} --json`)).stdout)).toMatchObject({
    before: counts,
    after: counts,
    changed: 0,
  });
});
