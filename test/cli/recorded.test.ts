import { expect, it, vi } from "vitest";
import { shipped } from "../../src/base/package.js";
import { withProgress } from "../../src/cli/recorded.js";
import { readRecording } from "../../src/recording/file.js";

const day = await readRecording(shipped("exemplars/day.jsonl"));

it("shows how far a recording has been read, and clears the line when the reader stops early", async () => {
  const terminal = { live: vi.fn(), close: vi.fn() };
  for await (const { adopted } of withProgress(day, terminal).exchanges()) if (adopted && adopted > 1000) break;
  expect(terminal.live.mock.lastCall?.[0]).toMatch(/^█{15}░{15} tick 10\d\d of 2000$/);
  expect(terminal.close).toHaveBeenCalledOnce();
});
