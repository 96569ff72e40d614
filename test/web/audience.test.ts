import { PassThrough, Writable } from "node:stream";
import { afterEach, expect, it, vi } from "vitest";
import { openAudience, STALLED_MS } from "../../src/web/audience.js";
import type { Frames } from "../../src/web/frames.js";

const hello = { terrain: null, recording: null, install: "", day: false };
const scene = (tick: number): Frames["scene"] => ({ tick, soil: 0, plants: [], bodies: [], lines: [] });

afterEach(() => vi.useRealTimers());

it("buffers nothing more for a client that has stalled, then drops it and keeps the others", () => {
  vi.useFakeTimers();
  const audience = openAudience();
  const stalled = new Writable({ highWaterMark: 1, write: () => {} });
  const keen = new Writable({ write: (_chunk, _encoding, done) => done() });
  audience.join(stalled, hello);
  audience.join(keen, hello);
  const held = stalled.writableLength;

  audience.send("scene", scene(1));
  expect([stalled.writableLength, stalled.destroyed]).toEqual([held, false]);
  vi.advanceTimersByTime(STALLED_MS);
  audience.send("scene", scene(2));
  expect([stalled.destroyed, keen.destroyed]).toEqual([true, false]);
});

it("does not send a frame that has not changed", () => {
  const audience = openAudience();
  const client = new PassThrough({ encoding: "utf8" });
  audience.join(client, hello);
  for (const tick of [1, 1, 1, 2]) audience.send("scene", scene(tick));
  expect(client.read().match(/event: scene/g)).toHaveLength(2);
});
