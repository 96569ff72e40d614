import { expect, it } from "vitest";
import { startPageRun } from "../support/page-run.js";
import { openSite } from "../support/site.js";

it("stops within two seconds of Ctrl-C while a page listens", async () => {
  const site = await openSite("embedded", { model: { delayMs: 30 } });
  const run = await startPageRun(["run", "--data", site.data, "--port", "0"], site.env);
  site.closer.defer(run.stop);
  await expect.poll(() => site.model.generated.length).toBeGreaterThan(0);
  const events = await fetch(`${run.address}/api/events`);
  const heard = events.text().catch(() => "");
  const began = performance.now();
  expect(await run.stop()).toBe(0);
  expect(performance.now() - began).toBeLessThan(2000);
  await heard;
});
