import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { openCloser } from "../../src/base/closer.js";
import { momentOf } from "../../src/cli/moment.js";
import { villageGame } from "../../src/cli/village.js";
import { requestLook } from "../../src/jobs/client.js";
import { findPrunable } from "../../src/store/prune.js";
import { storeVectors } from "../../src/store/tables/vector.js";
import { finish } from "../support/command.js";
import { play } from "../support/playing.js";
import { openSite, type Site } from "../support/site.js";
import { expectSound } from "../support/sound.js";
import { type Asked, digestOf, type Reply } from "../support/stand-in.js";
import { sociable } from "../support/villager-script.js";
import { yard } from "../support/yard.js";

describe("ask", () => {
  const closer = openCloser();
  let site: Site;

  /** It gives to Bo, unless it knows what he did. */
  const wary = ({ prompt }: Asked): Reply => ({
    odds: prompt.includes("Bo stole")
      ? { "watches Bo": 0.999, "gives Bo": 0.001 }
      : { "gives Bo": 0.8, "watches Bo": 0.2 },
  });

  beforeAll(async () => {
    site = await openSite("embedded", { closer, model: { bothLoaded: true } });
    site.model.script((asked) =>
      asked.choices?.some((act) => act.includes("watches Bo")) ? wary(asked) : sociable(asked),
    );
    const { planner, tick, until, rows } = await play(site, yard, { talk: { speech: false, reflection: false } });
    const memory = { character: 1, kind: "saw", weight: 8, about: [2] } as const;
    tick({ memories: ["Bo whistled", "Bo stole the pie"].map((text) => ({ ...memory, text })) });
    await until(() => rows.some(({ villager }) => villager === "Ada"));
    // It stays open, so that each command reaches a running world's store and need not start one.
    await planner.save();
  });
  afterAll(closer.close);

  it("lists the options and asks nothing under --dry", async () => {
    const { stdout } = await finish(site, "ask --villager Ada --dry");
    expect(stdout).toMatch(/Bo stole the pie.*Options:.*walks home.*gives Cy food/s);
    expect(stdout).not.toContain("Verdict");
  });

  it("shows the leading options with their probabilities, and under --why what moved the choice", async () => {
    const { stdout } = await finish(site, "ask --villager Ada --why");
    expect(stdout).toMatch(/Of 11 options: watches Bo\n.*\nwatches Bo +(100|99\.9)[.0]*% +chosen\ngives Bo food +0/);
    expect(stdout).toMatch(/Steps: watch Bo\nVerdict: accepted/);
    expect(stdout).toContain('It moves most without "Bo stole the pie"');
    expect(stdout).toMatch(/\nBo stole the pie +20[.0]*% +gives Bo food\nBo whistled +\S+ +watches Bo/);
  });

  it("refuses --why under a profile that writes its plans out", async () => {
    expect((await finish(site, "ask --villager Ada --why --profile reference", 2)).said).toContain("--profile default");
  });
});

it("ask --at gives the very prompt that was sent, for every plan of a run in which recall lagged, even after a prune", async () => {
  const site = await openSite("embedded", { model: { answer: sociable } });
  const { planner, until, rows } = await play(site, villageGame(site.config, { villagers: 6 }));
  await until(() => planner.tick > 300 && rows.length > 40 && rows.some(({ kind }) => kind === "line"));
  await planner.save();
  const { store, queue } = planner.internals;
  const sent = await store.sql<{ villager: string; at: number; prompt: string; through: number }>(
    `SELECT villager, tick AS at, prompt, (recall ->> 'through')::int AS through
       FROM request r JOIN answer a ON a.request = r.id JOIN call ON call.id = a.call WHERE kind = 'plan'`,
  );
  expect(sent.some(({ at, through }) => through < at)).toBe(true);
  // Each villager's persona, after the examples that all share, and nothing of any one moment.
  expect(await store.sql("SELECT FROM prompt_start")).toHaveLength(6);

  const pruned = async (flags: string, code?: number): Promise<string> =>
    (await finish(site, `prune --before 200 ${flags}`, code)).said;
  const kept = `SELECT (SELECT count(*) FROM text_vector) AS vectors, (SELECT count(*) FROM memory) AS memories,
                       array_agg(r.tick ORDER BY r.id) FILTER (WHERE prompt IS NOT NULL AND kind = 'plan') AS prompts
                  FROM call JOIN request r ON r.id = request`;
  await planner.settle();
  const [before] = await store.sql<{ prompts: number[] }>(kept);
  const values = Float32Array.of(1);
  await storeVectors(store.sql, { name: "old", digest: digestOf("old") }, [{ purpose: "memory", text: "x", values }]);
  expect(await pruned("--json", 2)).toMatch(
    /would drop about .* of \d+ calls, and 1 vectors .* gone for good. Add --yes/,
  );
  expect(await pruned("--yes")).toContain("Dropped about");
  expect(await store.sql(kept)).toEqual([{ ...before, prompts: before?.prompts.filter((tick) => tick >= 200) }]);
  expect(await findPrunable(store.sql, 200)).toEqual({ calls: 0, vectors: 0, bytes: 0 });
  await expect(store.sql("UPDATE call SET stop = NULL")).rejects.toThrow("append-only");
  await expectSound(store);

  for (const { villager, at, prompt } of sent) {
    const moment = await momentOf(store, { villager, at });
    const look = { at: "plan", ...moment, dry: true, schema: true, why: false } as const;
    expect((await requestLook(queue, look, async () => {})).prompt.prompt, `${villager} at ${at}`).toBe(prompt);
  }

  expect((await findPrunable(store.sql, 300)).calls).toBeGreaterThan(0);
  await planner.newGame();
  expect((await findPrunable(store.sql, 300)).calls).toBe(0);
});
