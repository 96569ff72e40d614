import { afterAll, beforeAll, expect, it } from "vitest";
import { openCloser } from "../../src/base/closer.js";
import { nap } from "../../src/base/wait.js";
import { type OpenPlanner, openPage, type Page, type Step } from "../../src/index.js";
import type { Reply } from "../../src/serve/messages.js";
import { type RemoteWorld, remoteGame } from "../../src/serve/remote-world.js";
import { gameRoutes } from "../../src/serve/routes.js";
import { INN_CAST, INN_VERBS, INN_VIEW, YARD } from "../support/inn.js";
import { play } from "../support/playing.js";
import { openSite, type Site } from "../support/site.js";

const closer = openCloser();
let site: Site;
let planner: OpenPlanner<RemoteWorld>;
let page: Page;

async function post(call: object = {}): Promise<Reply & { status: number; error?: string }> {
  const body = JSON.stringify({ tick: planner.tick + 1, ...call });
  const headers = { "content-type": "application/json" };
  const response = await fetch(`${page.address}/api/game/boundary`, { method: "POST", headers, body });
  return { status: response.status, ...((await response.json()) as Reply) };
}

const nellSees = (changes: object): object => ({ characters: [{ id: 1, view: { ...INN_VIEW, ...changes } }] });

async function nextOrder(): Promise<Step> {
  for (; ; await nap(10)) {
    const [order] = (await post()).orders ?? [];
    if (order) return order.step;
  }
}

beforeAll(async () => {
  site = await openSite("embedded", { closer });
  site.model.script(({ choices = [] }) => ({ choose: choices.find((act) => act.includes("gives Marta")) ?? "waits" }));
  ({ planner } = await play(site, remoteGame({ game: "inn", verbs: INN_VERBS, rules: [], freshness: {} })));
  page = closer.adopt(await openPage(planner, { port: 0, routes: gameRoutes(planner, INN_VERBS) }));
  await post({ characters: INN_CAST.map((one) => ({ ...one, busy: "asleep" })) });
});
afterAll(closer.close);

/** Has Nell choose afresh, and gives her first step. She is then asked nothing more. */
async function choose(view: object = {}): Promise<Step> {
  await post({ characters: [{ id: 1, busy: null, view: { ...INN_VIEW, ...view } }], interrupted: [1] });
  const step = await nextOrder();
  await post({ characters: [{ id: 1, busy: "occupied" }] });
  return step;
}

const ARRIVED = { ended: [{ character: 1, how: "done" }] };

it("orders the walk along a route, and then the act at its end", async () => {
  expect(await choose()).toEqual({ verb: "go", args: { where: YARD } });
  const { orders } = await post({ ...nellSees({ sees: [{ id: 3 }], routes: [] }), ...ARRIVED });
  expect(orders).toMatchObject([{ step: { verb: "give", args: { who: 3, item: "key" } } }]);
});

it("offers no withdrawn verb", async () => {
  expect((await choose({ withdrawn: ["give", "go"] })).verb).toBe("wait");
  expect(site.model.generated.at(-1)?.choices).toEqual(["Nell waits.", "Nell thanks Bo."]);
});

it("refuses the act if its person has gone, tells the next scene why, and does not offer it again at once", async () => {
  await choose();
  expect((await post(ARRIVED)).orders).toEqual([]);
  expect((await choose()).verb).toBe("wait");
  expect(site.model.generated.at(-1)?.prompt).toMatch(/gives Marta the key.*Marta is out of sight/);
});

it.each<[object, RegExp]>([
  [{ withdrawn: ["giv"] }, /withdrawn: there is no verb "giv". Did you mean "give"/],
  [{ routes: [{ to: 3, via: ["yrad"] }] }, /routes\[0\].via: the walk cannot go to "yrad"/],
  [{ routes: [{ to: 3, via: [] }] }, /routes\[0\].via: .*at least 1/],
  [{ routes: [{ to: "kee", via: ["yard"] }] }, /routes\[0\].to: nothing is called "kee". Did you mean "key"/],
  [{ routes: [{ to: 9, via: ["yard"] }] }, /routes: 9 is not in the cast/],
])("refuses a view with %j, and the tick stands", async (changes, message) => {
  const { tick } = planner;
  expect(await post(nellSees(changes))).toMatchObject({ status: 400, error: expect.stringMatching(message) });
  expect(planner.tick).toBe(tick);
});
