import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import { openCloser } from "../../src/base/closer.js";
import { nap } from "../../src/base/wait.js";
import { playbackOfFile } from "../../src/cli/playback-source.js";
import { openPage, openPlanner } from "../../src/index.js";
import { writeRecording } from "../../src/recording/file.js";
import { recordingOf } from "../../src/recording/recording.js";
import { openStore } from "../../src/store/store.js";
import { openDashboard } from "../../src/web/dashboard.js";
import type { ListenOptions } from "../../src/web/listen.js";
import type { Page as Served } from "../../src/web/server.js";
import type { ServerEvents } from "../../src/web/shapes.js";
import * as shapes from "../../src/web/shapes.js";
import type { WorldMap } from "../../src/web/source.js";
import { createTimelineBuffer } from "../../src/web/timeline-buffer.js";
import { launchBrowser, setHidden } from "../support/browser.js";
import { type PageRun, startPageRun } from "../support/page-run.js";
import { closerForTest, openSite, type Site } from "../support/site.js";
import { yard } from "../support/yard.js";
import { LINE, MARKUP, nextPlan } from "../web/script.js";

const PATIENCE = { timeout: 30_000, interval: 100 };

const closer = openCloser();
let site: Site;
let run: PageRun;
let browser: Browser;
let page: Page;
let complaints: string[];

const start = (port: string): Promise<PageRun> => startPageRun(["run", "--data", site.data, "--port", port], site.env);
const tickShown = async (): Promise<number> => Number((await page.locator(".tick b").innerText()).replaceAll(",", ""));
const people = (): Promise<string> =>
  page.locator(".ground canvas").evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
const rows = async (query: string): Promise<shapes.Row[]> =>
  shapes.ledgerPage.parse(await run.api(`ledger?${query}`)).rows;

async function failOnePlan(): Promise<shapes.Failures[number]> {
  site.model.script(nextPlan({ fault: "bad-request" }));
  return vi.waitFor(async () => shapes.failures.element.parse((await run.api<unknown[]>("failures"))[0]), PATIENCE);
}

async function expectAnswered({ villager, tick }: shapes.Failures[number]): Promise<void> {
  await page.goto(`${run.address}/#/ledger?villager=${villager}&kind=plan`);
  await page
    .locator(".rows tr")
    .filter({ has: page.getByRole("cell", { name: tick.toLocaleString("en"), exact: true }) })
    .waitFor();
}

/** The next frame of this name, from a stream of the test's own. */
function frame<Name extends keyof ServerEvents>(name: Name): Promise<ServerEvents[Name]> {
  return page.evaluate(async (wanted) => {
    const source = new EventSource("api/events");
    const { data } = await new Promise<MessageEvent>((resolve) => source.addEventListener(wanted, resolve));
    source.close();
    return JSON.parse(data);
  }, name as string);
}

/** The share of a picture's pixels that have this colour of the theme. */
function shareInColour(png: Buffer, name: string): Promise<number> {
  return page.evaluate(
    async ([bytes, property]) => {
      const picture = await createImageBitmap(new Blob([Uint8Array.from(bytes)]));
      const context = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
      const pixels = (): Uint32Array =>
        new Uint32Array(context.getImageData(0, 0, picture.width, picture.height).data.buffer);
      context.fillStyle = getComputedStyle(document.body).getPropertyValue(property);
      context.fillRect(0, 0, 1, 1);
      const [wanted] = pixels();
      context.drawImage(picture, 0, 0);
      return pixels().filter((pixel) => pixel === wanted).length / pixels().length;
    },
    [[...png], `--${name}`] as const,
  );
}

/** Serves the running world's ledger under a status or a map that would take long to bring about. */
async function serveWith(
  changes: Partial<shapes.Now>,
  options: ListenOptions & { map?: WorldMap; lines?: shapes.Line[] } = {},
): Promise<Served> {
  const own = closerForTest();
  const now = { ...(await run.api<shapes.Now>("now")), ...changes };
  const { sql } = own.adopt(await openStore({ data: site.data }, "visit"));
  const timeline = createTimelineBuffer(now.tick);
  options.lines?.forEach(timeline.addLine);
  const source = {
    game: { name: "keep", noun: { one: "elf", many: "elves" } },
    sql,
    timeline,
    map: options.map,
    recording: null,
    now: () => now,
    control: async () => {},
    close: async () => {},
  };
  return own.adopt(await openDashboard(source, { port: 0, ...options }));
}

beforeAll(async () => {
  browser = closer.adopt(await launchBrowser());
  site = await openSite("embedded", { closer, model: { answer: nextPlan(MARKUP), delayMs: 300 } });
  run = await start("0");
  closer.defer(() => run.stop());
});
afterAll(closer.close);

beforeEach(async () => {
  complaints = [];
  page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on(
    "request",
    (request) => /^(data:|http:\/\/127\.0\.0\.1:)/.test(request.url()) || complaints.push(request.url()),
  );
});
afterEach(async () => {
  await page.close();
  expect(complaints).toEqual([]);
});

describe("the page of a running world", () => {
  it("shows why a villager that is clicked on the map was refused, with the bytes as text", async () => {
    const { villager } = await vi.waitFor(async () => shapes.row.parse((await rows("failed=shape"))[0]), PATIENCE);
    // The next test needs an accepted plan, and none comes while the world is paused.
    await expect.poll(() => rows("kind=plan&verdict=accepted")).not.toEqual([]);
    const { standings } = shapes.now.parse(await run.api("controls", { paused: true }));
    await page.goto(run.address);
    const { terrain } = await frame("hello");
    const { x = 0, y = 0 } =
      (await frame("scene")).bodies.find(({ id }) => id === standings.find(({ name }) => name === villager)?.id) ?? {};
    const canvas = page.locator(".ground canvas");
    const cell = ((await canvas.boundingBox())?.width ?? 0) / (terrain?.width ?? 1);
    await canvas.click({ position: { x: (x + 0.5) * cell, y: (y + 0.5) * cell } });

    expect(await page.locator(".answer").textContent()).toBe(MARKUP);
    expect(await page.locator(".panel").innerText()).toMatch(/refused: shape[\s\S]*Grounding set[\s\S]*exact prompt/);
    expect(await page.locator(".prompt").textContent()).toContain(site.model.generated[0]?.prompt);
    await page.getByRole("link", { name: "Ledger", exact: true }).click();
    await page.getByText(MARKUP).waitFor();
    expect([await page.title(), await page.locator("main img").count()]).toEqual(["village · Firstlight", 0]);
  });

  it("shows a plan's leading options, and the memories of its prompt before those that were left out", async () => {
    const { id } = await vi.waitFor(
      async () => shapes.row.parse((await rows("kind=plan&verdict=accepted"))[0]),
      PATIENCE,
    );
    const story = shapes.story.parse(await run.api(`ledger/${id}`));
    const chosen = story.asked?.decisions[0]?.chosen;
    await page.goto(`${run.address}/#/ledger/${id}`);
    expect(await page.locator(".options [aria-current]").innerText()).toMatch(new RegExp(`^${chosen}\\s+100%$`));

    const terms = { tick: 1, recency: 1, importance: 0.5, relevance: 0.5, score: 3 };
    const [ranked, unranked, leftOut] = ["Ada fed Tom", "the barn is on fire", "Tom yawned"].map((text, id) => ({
      id,
      text,
    }));
    const leading = [
      { sentence: MARKUP, probability: 0.6, exact: true },
      { sentence: "watches Ada", probability: 0.3, exact: true },
      { sentence: "walks home", probability: 0.099, exact: false },
      { sentence: "sits and rests", probability: 0.001, exact: false },
    ];
    const asked = {
      ...story.asked,
      memories: [
        { ...leftOut, ...terms, shown: false },
        { ...ranked, ...terms, shown: true },
      ],
      shown: [ranked, unranked].map((memory) => ({ ...memory, tick: 1 })),
      decisions: [
        { chosen: "watches Ada", offered: 9, leading },
        { chosen: "walks home", offered: 4, leading: [] },
      ],
    };
    await page.route(`**/api/ledger/${id}`, (route) => route.fulfill({ json: { ...story, asked } }));
    await page.reload();
    await page.getByText("walks home (the server gave no probabilities)").waitFor();
    expect(await page.locator(".options li").allInnerTexts()).toEqual([
      `${MARKUP}\n60%`,
      "watches Ada\n30%",
      "walks home\nabout 10%",
      "sits and rests\nunder 1%",
    ]);
    expect(await page.locator(".options [aria-current]").innerText()).toContain("watches Ada");
    const memories = page.locator(".recalled td:first-child:visible");
    expect(await memories.allInnerTexts()).toEqual(["Ada fed Tom", "the barn is on fire"]);
    await page.getByText("1 memory recalled and left out").click();
    expect((await memories.allInnerTexts()).at(-1)).toBe("Tom yawned");
  });

  it("moves the map, stands still when paused, and steps one tick", async () => {
    await run.api("controls", { paused: false });
    await page.goto(run.address);
    for (let times = 0; times < 3; times++) await expect.poll(people, PATIENCE).not.toBe(await people());
    await page.getByRole("button", { name: "Pause" }).click();
    await page.getByRole("button", { name: "Resume" }).waitFor();
    const tick = await tickShown();
    await page.getByRole("button", { name: "Step" }).click();
    await expect.poll(tickShown, PATIENCE).toBe(tick + 1);
    await page.getByRole("button", { name: "Resume" }).click();
    await expect.poll(tickShown, PATIENCE).toBeGreaterThan(tick + 1);
  });

  it("asks for nothing and draws nothing while it is hidden", async () => {
    await page.goto(run.address);
    await page.locator(".lane.axis").waitFor();
    await setHidden(page, true);
    await nap(2200);
    const [drawn, asked] = [await people(), vi.fn()];
    page.on("request", asked);
    await nap(2200);
    expect([(await people()) === drawn, asked.mock.calls]).toEqual([true, []]);
    await setHidden(page, false);
    await expect.poll(people, PATIENCE).not.toBe(drawn);
  });

  it("shows a speaker's conversation and asks its memory a question, by keyboard alone", async () => {
    await page.goto(run.address);
    const speaker = await vi.waitFor(
      async () => shapes.standing.shape.id.parse((await frame("scene")).lines[0]?.speaker),
      // On a busy machine most hearers have walked off by the time that a line comes.
      { ...PATIENCE, timeout: 90_000 },
    );
    await page.locator(`.roster a[href$="/${speaker}"]`).press("Enter");
    await page.locator(".talk .own").getByText(LINE).first().waitFor();
    await page.getByLabel("Question").fill("  ");
    await page.keyboard.press("Enter");
    await page.getByText("Type a question first.").waitFor();
    await page.getByLabel("Question").fill(LINE);
    await page.keyboard.press("Enter");
    expect(await page.getByLabel("Ask recall").locator("td").first().innerText()).toContain(LINE);
    await page.keyboard.press("Escape");
    await page.locator(".roster").waitFor();
  });

  it("lets a visitor talk to a villager and plant a memory, and shows both as text", async () => {
    const { standings } = shapes.now.parse(await run.api("now"));
    await page.goto(`${run.address}/#/village/${standings.find(({ state }) => state !== "busy")?.id}`);
    const talk = page.getByRole("region", { name: "Talk" });
    await talk.getByRole("textbox").fill(MARKUP);
    await page.keyboard.press("Enter");
    // It may have begun to feed meanwhile.
    await talk.getByText(new RegExp(`${LINE}|No reply: .* feeding`)).waitFor();
    await talk.getByText(MARKUP).waitFor();

    await page.getByRole("textbox", { name: "Memory" }).fill(MARKUP);
    await page.keyboard.press("Enter");
    await page.getByLabel("Planted memories").getByText(MARKUP).waitFor();
  });

  it("leads from a cell of the society's grid to what passed between the two, and on to a row", async () => {
    await page.goto(`${run.address}/#/society?what=say`);
    const cell = page.locator(".pairs td a").first();
    const [, doer, other] = (await cell.getAttribute("title"))?.match(/^(.+) to (.+): \d+ × talks to …$/) ?? [];
    await cell.click();
    const dealings = page.getByLabel("Dealings", { exact: true });
    await dealings.getByRole("heading", { name: `${doer} and ${other}` }).waitFor();
    await dealings
      .getByRole("listitem")
      .filter({ hasText: `${doer} talks to ${other}` })
      .getByRole("link")
      .first()
      .click();
    await page.locator(".side").getByText(`talks to ${other}`).first().waitFor();
    expect(page.url()).toMatch(/#\/ledger\/\d+$/);
  });

  it("retries a failed call from its own list, and the row appears", async () => {
    const failed = await failOnePlan();
    await page.goto(`${run.address}/#/queue`);
    await page.getByText("invalid JSON schema in format").waitFor();
    await page.getByRole("button", { name: `Retry request ${failed.request}` }).click();
    await page.getByText("No request is without an answer").waitFor();
    await expectAnswered(failed);
  });

  it("retries a failed call from bull-board, and the row appears", async () => {
    const failed = await failOnePlan();
    await page.goto(`${run.address}/board`);
    const queue = await page.locator('a[href*="/queue/"]').first().getAttribute("href");
    await page.goto(`${run.address}${queue?.split("?")[0]}?status=failed`);
    await page.getByRole("button", { name: /retry all/i }).click();
    await page.getByRole("button", { name: "Confirm" }).click();
    await expectAnswered(failed);
  });

  it("pages the ledger both ways, and counts refusals under its filters", async () => {
    await vi.waitUntil(async () => (await rows("limit=26")).length === 26, { ...PATIENCE, timeout: 60_000 });
    await page.goto(`${run.address}/#/ledger`);
    const ids = async (): Promise<number[]> =>
      (await page.locator(".whole-row").allInnerTexts()).map((text) => Number(text.slice(1)));
    await page.getByRole("link", { name: "Older" }).click();
    await page.getByRole("link", { name: "Newer" }).waitFor();
    const [newestOlder = 0] = await ids();
    await page.getByRole("link", { name: "Newer" }).click();
    await expect.poll(async () => (await ids()).at(-1)).toBe(newestOlder + 1);

    const shape = page.locator(".tally", { hasText: "shape" }).locator("b");
    await page.getByLabel("Kind").selectOption("plan");
    await expect.poll(() => shape.innerText()).toBe("1");
    await page.getByLabel("Kind").selectOption("line");
    await expect.poll(() => shape.innerText()).toBe("0");
  });

  it("leaves an answer its room beside a long name", async () => {
    const long = (await rows("limit=3")).map((row) => ({ ...row, villager: "Wolfeschlegelsteinhausen".repeat(3) }));
    await page.route("**/api/ledger?*", (route) => route.fulfill({ json: { rows: long, next: null, previous: null } }));
    await page.goto(`${run.address}/#/ledger`);
    expect((await page.locator(".wide").first().boundingBox())?.width).toBeGreaterThan(300);
  });

  it("draws spans that are under a pixel wide, and every label of the axis whole", async () => {
    const span = { part: "generate", ms: 1000, what: "plan", row: null };
    const spans = Array.from({ length: 600 }, (_, tick) => ({ ...span, from: 10_001 + tick, to: 10_002 + tick }));
    const json = { from: 10_001, to: 10_601, villagers: [], workers: [{ name: "w", spans }], rounds: [] };
    await page.route("**/api/timeline?*", (route) => route.fulfill({ json }));
    for (const width of [1280, 390]) {
      await page.setViewportSize({ width, height: 800 });
      await page.goto(run.address);
      const lane = page.locator(".lane.worker div");
      expect(await shareInColour(await lane.screenshot(), "generate"), `at ${width}`).toBeGreaterThan(0.8);
      const right = (element: Element): number => element.getBoundingClientRect().right;
      for (const label of await page.locator(".axis small:visible").all())
        expect(await label.evaluate(right)).toBeLessThanOrEqual(await lane.evaluate(right));
    }
  });

  it("fits a phone in every view", async () => {
    await page.setViewportSize({ width: 390, height: 800 });
    for (const [view, last] of Object.entries({
      village: ".trend",
      society: ".pairs",
      "ledger/1": ".prompt",
      queue: ".queue .whole-row",
    })) {
      await page.goto(`${run.address}/#/${view}`);
      await page.locator(last).first().waitFor();
      expect(await page.evaluate(() => document.documentElement.scrollWidth), view).toBe(390);
    }
  });

  it("says that the run has stopped, and carries on when it is back", async () => {
    await page.goto(run.address);
    await page.locator(".roster").waitFor();
    await run.stop();
    await page.getByText("Firstlight is not answering").waitFor();
    expect(await page.getByRole("button", { name: "Pause" }).isDisabled()).toBe(true);
    const tick = await tickShown();
    run = await start(new URL(run.address).port);
    await expect.poll(tickShown, PATIENCE).toBeGreaterThan(tick + 5);
    expect(await page.getByText("Firstlight is not answering").count()).toBe(0);
    expect(await page.getByRole("button", { name: "Pause" }).isEnabled()).toBe(true);
    complaints = complaints.filter((words) => !words.includes("net::ERR_"));
  });
});

describe("the page of a cast of 240", () => {
  const standings = Array.from({ length: 240 }, (_, index): shapes.Standing => {
    const [name, state] = index === 200 ? (["Aëlle", "refused"] as const) : ([`Elf ${index}`, "waiting"] as const);
    return { id: 100 + index, name, state, words: state };
  });
  const names = (): Promise<string[]> => page.locator(".roster b").allInnerTexts();

  it("searches, filters and orders the roster", async () => {
    await page.goto((await serveWith({ standings })).address);
    await page.getByLabel("Order").selectOption("By name");
    await expect.poll(async () => (await names()).slice(0, 4)).toEqual(["Aëlle", "Elf 0", "Elf 1", "Elf 2"]);
    await page.getByLabel("Find by name").fill("elf 23");
    await expect.poll(names).toHaveLength(11);
    await page.getByLabel("Find by name").fill("AEL");
    await expect.poll(names).toEqual(["Aëlle"]);
    await page.getByLabel("Find by name").fill("");
    await page.getByLabel("State").selectOption("refused");
    await expect.poll(names).toEqual(["Aëlle"]);
  });

  it("gives the focus and the scroll back when the inspector closes", async () => {
    await page.route("**/api/villagers/*", (route) =>
      route.fulfill({ json: { rows: [], talk: [], thoughts: [], planted: [] } }),
    );
    await page.goto((await serveWith({ standings })).address);
    const link = page.getByRole("link", { name: /^Elf 150 / });
    await link.focus();
    const scrolled = (): Promise<number> => page.locator(".roster").evaluate(({ scrollTop }) => scrollTop);
    const before = await scrolled();
    await page.keyboard.press("Enter");
    await page.locator("h2.name:focus").waitFor();
    await page.keyboard.press("Escape");
    await link.and(page.locator(":focus")).waitFor();
    expect([before > 0, await scrolled()]).toEqual([true, before]);
  });

  it("says who is unknown and who has left, and offers those who left in the ledger", async () => {
    const { address } = await serveWith({ standings });
    await page.goto(`${address}/#/village/9999`);
    await page.getByText("This world has no elf with the id 9999.").waitFor();
    await page.goto(`${address}/#/village/1`);
    await page.getByText("Halla is not in the cast now.").waitFor();
    await page.getByRole("link", { name: "See the ledger" }).click();
    await expect.poll(() => page.getByLabel("Elf", { exact: true }).inputValue()).toBe("Halla");
  });
});

it("keeps a crowd's speech bubbles on the map and apart, and does not call a failed call no model", async () => {
  await page.goto(run.address);
  const [{ terrain }, scene] = [await frame("hello"), await frame("scene")];
  const bodies = scene.bodies
    .slice(0, 6)
    .map((body, index) => ({ ...body, x: 10 + index, y: terrain.height - 2, path: [] }));
  const lines = bodies.map(({ id }) => ({ tick: scene.tick, speaker: id, hearer: id, words: LINE.repeat(3) }));
  const standings = bodies.map(({ id }) => ({
    id,
    name: `Elf ${id}`,
    state: "unreachable" as const,
    words: "last call failed",
  }));
  const map = { terrain: () => terrain, scene: () => ({ ...scene, bodies }) };
  const { address } = await serveWith({ standings }, { map, lines });
  await page.addInitScript(() => {
    const { roundRect, drawImage } = CanvasRenderingContext2D.prototype;
    Object.assign(CanvasRenderingContext2D.prototype, {
      // Each frame begins by copying the ground.
      drawImage(...args) {
        globalThis.bubbles = [];
        drawImage.apply(this, args);
      },
      roundRect(...args) {
        globalThis.bubbles.push(args);
        roundRect.apply(this, args);
      },
    });
  });
  await page.goto(address);
  const bubbles: number[][] = await (
    await page.waitForFunction(() => globalThis.bubbles?.length > 1 && globalThis.bubbles)
  ).jsonValue();
  const { height: bottom = 0 } = (await page.locator(".ground canvas").boundingBox()) ?? {};
  for (const [index, [left, top, width, height]] of bubbles.entries()) {
    expect(top + height).toBeLessThanOrEqual(bottom);
    const covering = bubbles
      .slice(index + 1)
      .filter(([x, y, w, h]) => x < left + width && left < x + w && y < top + height && top < y + h);
    expect(covering).toEqual([]);
  }
  expect(await page.locator(".map .legend").innerText()).toBe("6 no answer, on habit");
});

it("asks for the token, keeps two worlds on one host signed in, and asks again when a token changes", async () => {
  const signIn = async (token: string): Promise<void> => {
    await page.getByLabel("FIRSTLIGHT_TOKEN").fill(token);
    await page.getByRole("button", { name: "Sign in" }).click();
  };
  const [first, second] = [
    await serveWith({}, { token: "the first+one&" }),
    await serveWith({}, { token: "the second" }),
  ];
  await page.goto(`${first.address}/#/ledger/1`);
  await signIn("a wrong guess");
  await page.getByText("That is not its token.").waitFor();
  await signIn("the first+one&");
  await page.getByRole("heading", { name: "Row 1" }).waitFor();
  expect(page.url()).toBe(`${first.address}/#/ledger/1`);

  await page.goto(`${second.address}/?token=the second`);
  await page.locator(".roster").waitFor();
  await page.goto(first.address);
  await page.locator(".roster").waitFor();

  await first.close();
  await serveWith({}, { token: "a new token", port: Number(new URL(first.address).port) });
  await signIn("a new token");
  await page.locator(".roster").waitFor();
  complaints = complaints.filter((words) => !/status of 401|net::ERR_/.test(words));
});

it("names another game and waits for it, says how to get a model, and offers a recording, which scrubs", async () => {
  const file = join(site.folder, "day.jsonl");
  await site.visit(async (store) => writeRecording(await recordingOf(store, { withCalls: true }), file));
  const other = await openSite("embedded");
  await other.model.close();
  const { data, env, log } = other;
  const planner = other.closer.adopt(await openPlanner(yard, { data, env, log }));
  const { address } = other.closer.adopt(await openPage(planner, { port: 0, day: () => playbackOfFile(file) }));

  await page.goto(address);
  await page.getByRole("alert").getByText("Check that the server is running").waitFor();
  await page.getByText("Waiting for yard.").waitFor();
  expect(await page.locator(".masthead").innerText()).toMatch(/yard\s+Characters/);
  expect(await page.locator("body").innerText()).not.toMatch(/village/i);
  planner.boundary();
  await page.getByText("Waiting for yard.").waitFor({ state: "hidden" });
  expect([await page.locator(".roster li").count(), await page.locator(".map, .controls button").count()]).toEqual([
    3, 0,
  ]);

  await page.getByRole("link", { name: "Watch a recorded day" }).click();
  await page.getByLabel("Recording").getByText("day.jsonl").waitFor({ timeout: 60_000 });
  await page.getByRole("button", { name: "Pause" }).click();
  for (const tick of [100, 20]) {
    await page.getByRole("slider").fill(String(tick));
    await expect.poll(tickShown, PATIENCE).toBe(tick);
  }

  await page.goto(`${address}/day`);
  await page.getByRole("link", { name: "Back to the running world" }).click();
  await page.getByRole("link", { name: "Watch a recorded day" }).waitFor();
});
