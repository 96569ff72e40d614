import { expect, it } from "vitest";
import type { ProposalRow } from "../../src/store/tables/proposal.js";
import { watchStreaks } from "../../src/web/streaks.js";

it("calls it trouble when plan after plan is refused, until one is accepted", () => {
  const streaks = watchStreaks();
  const refused = { kind: "plan", failed: "shape", reason: "it is prose" } as ProposalRow;
  for (let times = 0; times < 7; times++) streaks.row(refused);
  expect(streaks.trouble()).toBeUndefined();
  streaks.row(refused);
  expect(streaks.trouble()).toMatch(/last 8 plans were all refused \(shape: it is prose\).*--model/);
  streaks.row({ ...refused, failed: null });
  expect(streaks.trouble()).toBeUndefined();
});
