import { PassThrough, Writable } from "node:stream";
import { afterEach, expect, it, vi } from "vitest";
import type { ServerEvents } from "../../src/web/shapes.js";
import { createSseClients, STALLED_MS } from "../../src/web/sse-clients.js";

const game = { name: "yard", noun: { one: "character", many: "characters" } };
const hello = { game, terrain: null, recording: null, day: false, nested: false };
const scene = (tick: number): ServerEvents["scene"] => ({ tick, lines: [] });

afterEach(() => vi.useRealTimers());

it("buffers nothing more for a client that has stalled, then drops it and keeps the others", () => {
  vi.useFakeTimers();
  const clients = createSseClients();
  const stalled = new Writable({ highWaterMark: 1, write: () => {} });
  const keen = new Writable({ write: (_chunk, _encoding, done) => done() });
  clients.add(stalled, hello);
  clients.add(keen, hello);
  const held = stalled.writableLength;

  clients.send("scene", scene(1));
  expect([stalled.writableLength, stalled.destroyed]).toEqual([held, false]);
  vi.advanceTimersByTime(STALLED_MS);
  clients.send("scene", scene(2));
  expect([stalled.destroyed, keen.destroyed]).toEqual([true, false]);
});

it("does not send a frame that has not changed", () => {
  const clients = createSseClients();
  const client = new PassThrough({ encoding: "utf8" });
  clients.add(client, hello);
  for (const tick of [1, 1, 1, 2]) clients.send("scene", scene(tick));
  expect(client.read().match(/event: scene/g)).toHaveLength(2);
});
