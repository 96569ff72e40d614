import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { openCloser } from "../../src/base/closer.js";
import { nap } from "../../src/base/wait.js";
import type { Report } from "../../src/index.js";
import { describeSpan } from "../../src/measure/span.js";
import { reportOn } from "../../src/store/queries/report.js";
import type { Failures, Now, Queue } from "../../src/web/shapes.js";
import { launchBrowser } from "../support/browser.js";
import { finish } from "../support/command.js";
import { type PageRun, startPageRun } from "../support/page-run.js";
import { BACK_ENDS, dataFlag, openSite, type Site } from "../support/site.js";
import type { Script } from "../support/stand-in.js";

const PLAN = JSON.stringify({ steps: Array(4).fill({ verb: "wait", reason: "rest" }) });
/** A plan lasts 80 ticks, which is 2 s. So four villagers need one in 500 ms. */
const RUN = "run --profile detailed --villagers 4 --pace 40 --no-speech --no-reflection --port 0".split(" ");
const taking =
  (ms: number): Script =>
  () =>
    nap(ms).then(() => PLAN);

let browser: Browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

describe.each(BACK_ENDS.filter((backEnd) => backEnd !== "postgres"))("the page and the report on %s", (backEnd) => {
  const closer = openCloser();
  let site: Site;
  let run: PageRun;
  let page: Page;

  const now = (): Promise<Now> => run.api("now");
  const start = async (): Promise<void> => {
    run = await startPageRun([...RUN, ...dataFlag(site), "--config", site.config], site.env);
    await page.goto(run.address);
  };
  const pause = async (): Promise<void> => {
    await run.api("controls", { paused: true });
    await expect.poll(now).toMatchObject({ queued: 0 });
  };
  async function expectOneStory(keeps_up: boolean): Promise<Report> {
    const { meaning, advice, round, round_span } = await now();
    const verdict = { keeps_up, meaning, advice, round, round_span };
    await expect.poll(() => site.visit(reportOn)).toMatchObject(verdict);
    const report: Report = JSON.parse((await finish(site, "report --json")).stdout);
    expect(report).toMatchObject(verdict);
    const headline = (): Promise<string> => page.getByLabel("Headline").innerText();
    await expect.poll(headline).toContain(meaning);
    await expect.poll(headline).toContain(round_span && describeSpan(round_span));
    expect(await (await fetch(`${run.address}/metrics`)).text()).toContain(`firstlight_keeps_up ${Number(keeps_up)}`);
    return report;
  }

  beforeAll(async () => {
    site = await openSite(backEnd, { closer, model: { answer: taking(800) } });
    page = closer.adopt(await browser.newPage());
    await start();
    closer.defer(() => run.stop());
  });
  afterAll(closer.close);

  it("agree after a change of speed", async () => {
    await expect.poll(async () => (await now()).meaning).toMatch(/falls behind/);
    site.model.script(taking(0));
    await expect.poll(now).toMatchObject({ keeps_up: true });
    await pause();
    await expectOneStory(true);
  });

  it("follow a retry in a paused world, and lead to its row", async () => {
    site.model.script(() => ({ fault: "bad-request" }));
    await run.api("controls", { paused: false });
    await page.getByRole("alert").getByText("requests all failed").waitFor();
    await pause();
    const failures = await run.api<Failures>("failures");
    const { request, villager } = failures[0] as Failures[number];

    site.model.script(taking(0));
    await page.getByRole("link", { name: "Queue", exact: true }).click();
    await page.getByRole("button", { name: "Retry all" }).click();
    await page.getByText("No request is without an answer").waitFor();
    await page.getByRole("alert").waitFor({ state: "hidden" });
    await expect.poll(async () => (await run.api<Queue>("queue")).recovered).toHaveLength(failures.length);
    const { row } = (await run.api<Queue>("queue")).recovered.find((one) => one.request === request) ?? {};
    expect(await run.api(`failures/${request}/retry`, {})).toEqual({ error: expect.stringContaining(`in row ${row}`) });

    await page
      .getByLabel("Answered after failing")
      .getByRole("link", { name: `#${row}`, exact: true })
      .click();
    await page.locator(".whole-row", { hasText: `#${row}` }).waitFor();
    await expect
      .poll(async () => (await now()).standings.find(({ name }) => name === villager)?.words)
      .toMatch(/^(answered|on plan|feeding)/);
  });

  it("tell of a call that is never answered, and let go of a question", async () => {
    site.model.script(() => ({ fault: "hang" }));
    await run.api("controls", { paused: false });
    const jobs = async (): Promise<string[]> =>
      (await run.api<Queue>("queue")).jobs.map(({ kind, state }) => `${kind} ${state}`);
    await page.goto(`${run.address}/#/queue`);
    await page
      .getByLabel("Jobs")
      .getByText(/for [1-9][\d.]* s/)
      .waitFor();

    await page.goto(`${run.address}/#/village/1`);
    await page.getByLabel("Question").fill("Who fed me?");
    await page.keyboard.press("Enter");
    await expect.poll(jobs).toContain("recall waiting");
    await page.getByRole("button", { name: "Cancel" }).click();
    await expect.poll(jobs).not.toContain("recall waiting");

    await run.api("controls", { pace: 160 });
    await page.getByRole("alert").getByText("has waited over two horizons").waitFor();
    expect(await now()).toMatchObject({ keeps_up: false, meaning: expect.stringContaining("is not answering") });
    await page.locator('.lane.worker [title*="no answer yet"]').waitFor();
    await page.getByRole("button", { name: "Ask", exact: true }).click();
    await page.getByText("Recall needs a free worker").waitFor();
  });

  it("agree after a restart with the server down, and say what each figure covers", async () => {
    await run.stop();
    await site.model.close();
    await start();
    await expect.poll(now).toMatchObject({ no_model: true, run: 2, accepted: 0, round_span: { run: 1 } });
    await run.api("controls", { paused: true });
    const report = await expectOneStory(false);
    expect(report).toMatchObject({ runs: [1, 2], from_tick: 0, accepted: expect.toSatisfy((plans) => plans > 0) });
    expect(await page.locator(".figures").innerText()).toContain("this run (run 2), since tick");
  });
});
