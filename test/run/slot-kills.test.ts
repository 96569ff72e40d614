import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { nap } from "../../src/base/wait.js";
import { playingHistory } from "../../src/store/tables/history.js";
import { memoriesAfter } from "../../src/store/tables/memory.js";
import { type Command, start } from "../support/command.js";
import { BACK_ENDS, NEVER_STALE, openSite } from "../support/site.js";

/** KILLS=50 is the full test. */
const KILLS = Number(process.env.KILLS ?? 2);
const GAME = { game: "inn", verbs: ["wait", "nod"].map((name) => ({ name, args: {}, span: 3, does: `${name}s` })) };
const NELL = { id: 1, name: "Nell" };

const name = fc.constantFrom("a", "../b", "ç'; --");
const acts = fc.oneof(
  { weight: 6, arbitrary: fc.record({ does: fc.constantFrom("save", "load"), name }) },
  { weight: 1, arbitrary: fc.record({ does: fc.constant("new"), name }) },
);

describe.each(BACK_ENDS)("a served game on %s", (backEnd) => {
  const timeout = (KILLS + 2) * 40_000;

  it("remembers just its own past, after any mix of saves, loads, new games and kills", { timeout }, async () => {
    const site = await openSite(backEnd);
    site.configure("thought.json", { ...NEVER_STALE, reflection: { on: false } });
    writeFileSync(join(site.folder, "game.json"), JSON.stringify(GAME));
    let server: Command;
    let address: string | undefined;
    /** Its state is all that Nell has been told. */
    let game: { tick: number; state: string[] | null };
    let secrets = 0;
    /** What each slot may hold. A save that was cut off may have been written, or not. */
    const slots = new Map<string, (string[] | null)[]>();
    const printed: object[] = [];

    const call = async (path: string, body?: object): Promise<typeof game & { error?: string }> => {
      const posted = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
      return (await fetch(`${address}/api/game${path}`, body && posted)).json() as never;
    };
    const open = async (): Promise<void> => {
      server = start(site, "serve game.json --port 0");
      await server.says(/serving .* at http:\S+\n/);
      address = /serving .* at (http:\S+)/.exec(server.said)?.[1];
      game = await call("");
    };
    const tick = async (...told: string[]): Promise<void> => {
      game = { tick: game.tick + 1, state: [...(game.state ?? []), ...told] };
      const memories = told.map((text) => ({ character: 1, kind: "saw", text, weight: 10 }));
      expect(await call("/boundary", { ...game, characters: [NELL], memories })).toMatchObject({ tick: game.tick });
    };
    const carryOut = async ({ does, name }: { does: string; name: string }): Promise<void> => {
      const slot = `/saves/${encodeURIComponent(name)}`;
      if (does === "save") {
        slots.set(name, [...(slots.get(name) ?? [null]), game.state]);
        expect(await call(slot, {})).toMatchObject({ name, tick: game.tick });
        slots.set(name, [game.state]);
        return;
      }
      const reply = await call(does === "new" ? "/new" : `${slot}/load`, {});
      expect((does === "load" && slots.get(name)) || [null]).toContainEqual(reply.state ?? null);
      if (!reply.error) game = { tick: reply.tick, state: reply.state };
    };
    /** The secrets in the third prompt from now. The first two may be for requests that were made earlier. */
    const secretsShown = async (): Promise<string[]> => {
      const third = site.model.generated.length + 2;
      for (; !site.model.generated[third]; await nap(20)) await tick();
      return site.model.generated[third].prompt.match(/secret \d+/gi)?.map((text) => text.toLowerCase()) ?? [];
    };

    await open();
    const round = fc.asyncProperty(fc.array(acts, { minLength: 8 }), acts, fc.nat(40), async (whole, cutOff, ms) => {
      for (const act of whole) {
        await tick(`secret ${++secrets}`);
        await carryOut(act);
      }
      await tick(`secret ${++secrets}`);
      const lost = carryOut(cutOff).catch((error) => expect(error).toBeInstanceOf(TypeError));
      await nap(ms);
      await Promise.all([server.stop("SIGKILL"), lost]);
      printed.push(...server.rows());

      await open();
      await tick(`secret ${++secrets}`);
      const shown = await secretsShown();
      expect(shown).toContain(`secret ${secrets}`);
      expect(game.state).toEqual(expect.arrayContaining(shown));
      await carryOut({ does: "save", name: "last" });
      const remembered = await site.visit(async ({ sql }) => memoriesAfter(sql, await playingHistory(sql), 1, 0, 1000));
      expect(remembered.map(({ text }) => text)).toEqual(game.state);
    });
    await fc.assert(round, { numRuns: KILLS, endOnFailure: true });
    const rows = await site.visit(({ sql }) => sql("SELECT id, tick, villager FROM proposal"));
    expect(rows).toEqual(expect.arrayContaining(printed));
  });
});
