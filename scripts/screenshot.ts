// Retakes docs/dashboard.png from a world that is running: npx tsx scripts/screenshot.ts [ADDRESS]
// It waits for a full timeline and, for a minute at most, for somebody to speak.

import { shipped } from "../src/base/package.js";
import type { Now, ServerEvents } from "../src/web/shapes.js";
import { launchBrowser } from "../test/support/browser.js";

const TIMELINE_TICKS = 600;
const FILE = shipped("docs/dashboard.png");

const [address = "http://127.0.0.1:4180"] = process.argv.slice(2);
const read = async <Reply>(path: string): Promise<Reply> => (await fetch(`${address}/api/${path}`)).json() as Reply;

// The browser comes late, so that it takes little from the model whose figures it shows.
for (;;) {
  const { from, to } = await read<{ from: number; to: number }>("timeline");
  if (to - from >= TIMELINE_TICKS) break;
  await new Promise((resolve) => setTimeout(resolve, 1000));
}

const browser = await launchBrowser();
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, deviceScaleFactor: 1.5 });
  await page.goto(address);
  await page.evaluate(async () => {
    const events = new EventSource("api/events");
    await new Promise((resolve) => {
      setTimeout(resolve, 60_000);
      events.addEventListener(
        "scene",
        ({ data }) => (JSON.parse(data) as ServerEvents["scene"]).lines.length && resolve(0),
      );
    });
  });
  const onPlan = (await read<Now>("now")).standings.filter(({ plan }) => plan && plan.index < plan.steps.length - 1);
  const chosen = onPlan.find(({ plan }) => plan?.index) ?? onPlan[0];
  await page.goto(`${address}/#/village/${chosen?.id ?? 1}`);
  await page.locator(".prompt").waitFor();
  await page.screenshot({ path: FILE, fullPage: true });
  console.log(FILE);
} finally {
  await browser.close();
}
