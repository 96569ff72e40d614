import { expect, it, vi } from "vitest";
import * as shapes from "../../src/web/shapes.js";
import { startPageRun } from "../support/page-run.js";
import { BACK_ENDS, dataFlag, openSite } from "../support/site.js";
import type { Reply } from "../support/stand-in.js";
import { sociable } from "../support/villager-script.js";
import { nextPlan } from "./script.js";

const PATIENCE = { timeout: 30_000, interval: 100 };

it.each(BACK_ENDS)(
  "bull-board on %s is behind the token, says whose each job is, and retries one with all its attempts",
  async (backEnd) => {
    const site = await openSite(backEnd, { model: { answer: nextPlan({ fault: "bad-request" }) } });
    const token = "a secret word";
    const args = ["run", ...dataFlag(site), "--port", "0", "--villagers", "2"];
    const run = await startPageRun(args, { ...site.env, FIRSTLIGHT_TOKEN: token });
    site.closer.defer(run.stop);
    const call = (path: string, method = "GET"): Promise<Response> =>
      fetch(run.address + path, { method, headers: { authorization: `Bearer ${token}` } });
    const failures = async (): Promise<shapes.Failures> =>
      shapes.failures.parse(await (await call("/api/failures")).json());

    for (const path of ["/board", "/board/api/queues", "/metrics", "/", "/day/api/now"])
      expect((await fetch(run.address + path)).status, path).toBe(401);
    expect(run.log()).not.toContain(token);

    await expect.poll(failures, PATIENCE).toHaveLength(1);
    const [failed] = await failures();
    const { queues } = (await (await call("/board/api/queues")).json()) as { queues: { name: string }[] };
    const retry = `/board/api/queues/${queues[0]?.name}/request-${failed?.request}/retry`;
    const job = async (): Promise<object> => (await (await call(retry.replace(/\/retry$/, ""))).json()).job;
    const whose = `plan for ${failed?.villager}, tick ${failed?.tick}`;
    expect(await job()).toMatchObject({ name: whose, data: { villager: failed?.villager, row: null } });

    // The job has used one attempt, and needs three more.
    const seed = site.model.generated.find(({ choices }) => choices)?.options.seed;
    const faults: Reply[] = [{ fault: "500" }, { fault: "500" }];
    site.model.script((asked) => (asked.options.seed === seed && faults.pop()) || sociable(asked));
    await vi.waitFor(async () => expect((await call(retry, "PUT")).ok).toBe(true), PATIENCE);
    await expect.poll(failures, PATIENCE).toEqual([]);
    const name = expect.stringMatching(new RegExp(`^${whose}: row \\d+, (accepted|refused by freshness)$`));
    expect([await job(), faults]).toMatchObject([
      { name, externalUrl: { href: expect.stringContaining("#/ledger/") } },
      [],
    ]);
  },
);
