import { expect, it } from "vitest";
import { openLog } from "../../src/library/logger.js";
import { play } from "../support/playing.js";
import { openSite } from "../support/site.js";
import { yard } from "../support/yard.js";

it("ticks on while its worker is stuck in a regular expression, and still closes", async () => {
  const site = await openSite("embedded", { model: { bothLoaded: true } });
  const { planner, tick, until } = await play(site, { ...yard, wording: { memories: [{ match: "^(a+)+$", as: "" }] } });
  tick({ memories: [{ character: 1, kind: "saw", text: `${"a".repeat(99)}!`, weight: 10 }] });
  await until(() => planner.status().standings[0]?.state === "being asked" && site.model.embedded.length > 0);
  const from = planner.tick;
  await until(() => planner.tick > from + 300);
  expect(site.model.generated).toEqual([]);
  await planner.close();
});

it("passes the worker's log lines on with their fields", async () => {
  const site = await openSite("embedded");
  const entries: object[] = [];
  const log = openLog({ FIRSTLIGHT_LOG: "json" }, (line) => entries.push(JSON.parse(line)));
  const { until } = await play(site, yard, { log });
  await until(() => entries.length > 1);
  expect(entries[1]).toMatchObject({
    level: 30,
    worker: expect.any(String),
    msg: expect.stringMatching(/^planning with/),
  });
});

it("asks before a download, and reports its refusal", async () => {
  const site = await openSite("embedded");
  const questions: string[] = [];
  const confirm = async (question: string): Promise<boolean> => questions.push(question) < 0;
  const { planner, until } = await play(site, yard, { model: "absent:1b", confirm });
  expect(questions).toEqual([expect.stringContaining("absent:1b")]);
  await until(() => planner.status().trouble?.includes("--pull"));
});
