import { describe, expect, it } from "vitest";
import { villageGame } from "../../src/cli/village.js";
import { openBroker, queueName } from "../../src/jobs/queue.js";
import { readWorld } from "../../src/store/tables/world.js";
import { seeded } from "../support/dice.js";
import { play } from "../support/playing.js";
import { BACK_ENDS, openSite } from "../support/site.js";
import { expectSound } from "../support/sound.js";
import type { Reply } from "../support/stand-in.js";
import { sociable } from "../support/villager-script.js";

/** FAULT_MINUTES=30 keeps the faults coming for that long. Without it, each comes twice. */
const MINUTES = Number(process.env.FAULT_MINUTES ?? 0);
const VILLAGERS = 8;
const FAULTS: Reply[] = [
  ...(["500", "busy", "hang", "reset", "half", "thinking-only"] as const).map((fault) => ({ fault })),
  ...["", "Sure! Here is a plan:\0"],
];

describe.each(BACK_ENDS)("a run of faults on %s", (backEnd) => {
  it("ticks on, keeps one row for each answered request, and still serves everybody", {
    timeout: (MINUTES + 3) * 60_000,
  }, async () => {
    const dice = seeded("faults");
    const site = await openSite(backEnd, { model: { embed: () => (dice() < 0.1 ? { fault: "500" } : undefined) } });
    const { planner, until, rows } = await play(site, villageGame(site.config, { villagers: VILLAGERS }), {
      deadlineMs: 1000,
    });
    const store = await site.open("visit");
    const broker = site.closer.adopt(await openBroker(store, site.env.REDIS_URL, site.log));
    const queue = broker.queue(queueName((await readWorld(store)).key));

    const deal = (): Reply[] =>
      FAULTS.map((fault) => ({ fault, at: dice() }))
        .sort((a, b) => a.at - b.at)
        .map(({ fault }) => fault);
    let deck = [...deal(), ...deal()];
    site.model.script(async (asked) => {
      // Some of the newest requests, open or ended, are delivered once more.
      const newest = await store.sql<{ id: number }>("SELECT id FROM request ORDER BY id DESC LIMIT 3");
      for (const { id } of newest) if (dice() < 0.15) await queue.add("plan", { request: id });
      return (dice() < 0.5 ? deck.pop() : undefined) ?? sociable(asked);
    });
    const end = Date.now() + MINUTES * 60_000;
    await until(() => deck.length === 0);
    while (Date.now() < end) {
      deck = deal();
      await until(() => deck.length === 0);
    }

    const calmFrom = planner.tick;
    const served = (): string[] =>
      rows
        .filter(({ tick, kind, failed }) => tick > calmFrom && kind === "plan" && !failed)
        .map(({ villager }) => villager);
    await until(() => new Set(served()).size === VILLAGERS);
    const report = await planner.finish();
    expect(Object.keys(report.failures)).toEqual(
      expect.arrayContaining(["broken reply", "busy", "timed out", "unreachable"]),
    );
    expect(new Set(rows.map(({ id }) => id)).size).toBe(rows.length);
    await expectSound(store);
  });
});
