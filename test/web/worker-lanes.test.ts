import { expect, it, vi } from "vitest";
import type { Sql } from "../../src/store/sql.js";
import { createCallReader, workerLanes } from "../../src/web/worker-lanes.js";
import { play } from "../support/playing.js";
import { openSite } from "../support/site.js";
import { yard } from "../support/yard.js";

it("fills a busy worker's lane over 6,000 ticks, keeps its one failure in sight, and reads old calls once", async () => {
  const site = await openSite("embedded");
  await play(site, yard, { worker: false });
  const store = await site.open("visit");
  // A call of 100 ms in every tick, at 10 ticks a second from the epoch.
  await store.sql(`
    INSERT INTO request (id, run, kind, tick, villager) SELECT n, 1, 'embed', n, NULL FROM generate_series(1, 6000) n;
    INSERT INTO call (request, worker, started_at, busy_ms, load_ms, embed_ms, prompt_ms, output_ms, failure)
    SELECT n, 'w', to_timestamp((n - 1) / 10.0), 100, 0, 0, 0, 0, CASE n WHEN 1234 THEN 'busy' END
      FROM generate_series(1, 6000) n`);
  const sql = vi.fn(store.sql);
  const readCalls = createCallReader();
  const calls = await readCalls(sql as Sql, 1, 0, 6000);

  const [{ spans }] = workerLanes(calls, { from: 0, to: 6000 }, (at) => at / 100);
  expect(spans.map(({ from, to, ms }) => [from, to, ms])).toEqual(
    Array.from({ length: 600 }, (_, index) => [10 * index, 10 * index + 10, 1000]),
  );
  expect(spans.filter(({ part }) => part === "failed")).toMatchObject([{ from: 1230 }]);

  sql.mockClear();
  expect(await readCalls(sql as Sql, 1, 0, 6000)).toEqual(calls);
  expect(sql).toHaveBeenCalledTimes(3);
});
