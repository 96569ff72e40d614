import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import { openCloser } from "../../src/base/closer.js";
import { nap } from "../../src/base/wait.js";
import { playbackOfFile } from "../../src/cli/playback-source.js";
import { villageGame } from "../../src/cli/village.js";
import { openPage, openPlanner } from "../../src/index.js";
import { installHint } from "../../src/models/ollama/install.js";
import { writeRecording } from "../../src/recording/file.js";
import { recordingOf } from "../../src/recording/recording.js";
import type { ServerEvents } from "../../src/web/shapes.js";
import * as shapes from "../../src/web/shapes.js";
import { launchBrowser, setHidden } from "../support/browser.js";
import { type PageRun, startPageRun } from "../support/page-run.js";
import { openSite, type Site } from "../support/site.js";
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
    await page.getByRole("link", { name: "Ledger" }).click();
    await page.getByText(MARKUP).waitFor();
    expect([await page.title(), await page.locator("main img").count()]).toEqual(["Firstlight", 0]);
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
      PATIENCE,
    );
    await page.locator(`.roster a[href$="/${speaker}"]`).press("Enter");
    await page.locator(".talk .own").getByText(LINE).first().waitFor();
    await page.getByLabel("Question").fill(LINE);
    await page.keyboard.press("Enter");
    expect(await page.getByLabel("Ask recall").locator("td").first().innerText()).toContain(LINE);
    await page.keyboard.press("Escape");
    await page.locator(".roster").waitFor();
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

  it("fits a phone in every view", async () => {
    await page.setViewportSize({ width: 390, height: 800 });
    for (const [view, last] of Object.entries({ village: ".trend", "ledger/1": ".prompt", queue: ".queue .empty" })) {
      await page.goto(`${run.address}/#/${view}`);
      await page.locator(last).waitFor();
      expect(await page.evaluate(() => document.documentElement.scrollWidth), view).toBe(390);
    }
  });

  it("says that the run has stopped, and carries on when it is back", async () => {
    await page.goto(run.address);
    await page.locator(".roster").waitFor();
    await run.stop();
    await page.getByText("Firstlight is not answering").waitFor();
    const tick = await tickShown();
    run = await start(new URL(run.address).port);
    await expect.poll(tickShown, PATIENCE).toBeGreaterThan(tick + 5);
    expect(await page.getByText("Firstlight is not answering").count()).toBe(0);
    complaints = complaints.filter((words) => !words.includes("net::ERR_"));
  });
});

it("with no map and no model, says how to get one and offers a recording, which scrubs", async () => {
  const file = join(site.folder, "day.jsonl");
  await site.visit(async (store) => writeRecording(await recordingOf(store, { withCalls: true }), file));
  const other = await openSite("embedded");
  await other.model.close();
  const { data, env, log } = other;
  const planner = other.closer.adopt(await openPlanner(villageGame(undefined, { villagers: 3 }), { data, env, log }));
  const { address } = other.closer.adopt(await openPage(planner, { port: 0, day: () => playbackOfFile(file) }));

  await page.goto(address);
  await page.getByText(installHint(process.platform)).waitFor();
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
});
