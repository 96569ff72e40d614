import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { closingAfter, openCloser } from "../../src/base/closer.js";
import { nap } from "../../src/base/wait.js";
import { villageGame } from "../../src/cli/village.js";
import { type OpenPlanner, openPlanner, type Report } from "../../src/index.js";
import type { Village } from "../../src/sim/village.js";
import { seeded } from "../support/dice.js";
import { BACK_ENDS, dataOf, openSite, type Site } from "../support/site.js";
import { type Asked, digestOf, type Reply } from "../support/stand-in.js";

const [FORKED, END] = [70, 120];

/** Any change to a prompt changes its answer. It talks whenever it can, two times in three. */
function fickle({ prompt, choices }: Asked): Reply {
  const lot = Number.parseInt(digestOf(prompt).slice(0, 8), 16);
  if (!choices) return JSON.stringify({ says: `I count ${lot % 1000} berries.` });
  const talks = lot % 3 > 0 && choices.find((sentence) => sentence.includes(" talks to "));
  return { choose: talks || (choices[lot % choices.length] as string) };
}

describe.each(BACK_ENDS)("experiments in lockstep on %s", (backEnd) => {
  const closer = openCloser();
  let parent: Site;
  let reference: Report;

  async function newSite(on: string): Promise<Site> {
    const site = await openSite(on, { closer, model: { answer: fickle } });
    site.configure("thought.json", { reflection: { threshold: 12 } });
    site.configure("profiles.json", { default: { recall_lag: 20 } });
    return site;
  }

  function inLockstep<Result>(site: Site, work: (planner: OpenPlanner<Village>) => Promise<Result>): Promise<Result> {
    const { config, env, log } = site;
    const options = { data: dataOf(site), config, env, log, lockstep: true };
    const game = villageGame(config, { villagers: 8, seed: 5 });
    return closingAfter(async (own) => work(own.adopt(await openPlanner(game, options))));
  }

  async function runTo(planner: OpenPlanner<Village>, tick: number): Promise<Report> {
    await planner.clock.run(planner.world.tick, { ticks: tick - planner.tick });
    return planner.report();
  }

  beforeAll(async () => {
    parent = await newSite(backEnd);
    reference = await inLockstep(parent, async (planner) => {
      await runTo(planner, FORKED);
      await planner.save("noon");
      return runTo(planner, END);
    });
  });
  afterAll(closer.close);

  it("ends on one hash, talk included, through slow answers, failed calls and a stop", async () => {
    expect(reference.talk.map(({ accepted }) => accepted > 0)).toEqual([true, true]);
    expect(reference).toMatchObject({ keeps_up: null, meaning: expect.stringContaining("lockstep") });
    const site = await newSite(backEnd);
    const dice = seeded("load");
    let faults = 0;
    site.model.script(async (asked) => {
      const reply: Reply = faults-- > 0 ? { fault: "busy" } : fickle(asked);
      await nap(dice() * 40);
      return reply;
    });
    await inLockstep(site, async (planner) => {
      await runTo(planner, 3);
      planner.pace = null;
      await runTo(planner, 5);
      expect(() => [1, 2].map(() => planner.boundary())).toThrow("waits for an answer");
    });
    // Enough in a row to use up a request's attempts.
    faults = 3;
    expect(await inLockstep(site, (planner) => runTo(planner, END))).toMatchObject({
      state_sha256: reference.state_sha256,
      failed_calls: 3,
    });
    expect(site.logged.join("\n")).toContain("is sent again");
  });
});
