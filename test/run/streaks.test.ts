import { expect, it } from "vitest";
import { watchStreaks } from "../../src/run/streaks.js";
import type { ProposalRow } from "../../src/store/tables/proposal.js";

it("calls it trouble when plan after plan is refused, until one is accepted", () => {
  const streaks = watchStreaks({ warn: () => {} });
  const refused = { kind: "plan", failed: "shape", reason: "it is prose", answer: "Sure!" } as ProposalRow;
  for (let times = 0; times < 7; times++) streaks.row(refused);
  expect(streaks.trouble()).toBeUndefined();
  streaks.row(refused);
  expect(streaks.trouble()).toMatch(/last 8 plans were all refused \(shape: it is prose\).*--model/);
  streaks.row({ ...refused, failed: null });
  expect(streaks.trouble()).toBeUndefined();
});

it.each(["", "<think>Hmm"])("names thinking, and logs that once, when every answer is %j", (answer) => {
  const logged: string[] = [];
  const streaks = watchStreaks({ warn: (line) => logged.push(line) });
  for (let times = 0; times < 20; times++) streaks.row({ kind: "plan", failed: "shape", answer } as ProposalRow);
  expect(logged).toEqual([expect.stringMatching(/last 8 plans .* on thinking/)]);
});
