import { fileURLToPath } from "node:url";
import { expect, it, onTestFinished } from "vitest";
import { EngineClient } from "../../src/models/builtin/client.js";
import { FAILURES } from "../../src/models/failure.js";
import { failureOf, isAlive, never } from "./rig.js";

interface Seen {
  pid: number;
  loads: number;
  cancels: number;
  loadMs: number;
}

function openFake(deadlineMs = 60_000): {
  client: EngineClient;
  tell(order: string, signal?: AbortSignal): Promise<Seen>;
} {
  const client = new EngineClient(fileURLToPath(new URL("fake-child.mjs", import.meta.url)), {}, deadlineMs);
  onTestFinished(() => client.close());
  return {
    client,
    async tell(order, signal = never) {
      const { output, loadMs } = await client.call({ role: "embed", path: "any" }, "embed", [order], signal);
      const [pid = 0, loads = 0, cancels = 0] = output.flat();
      return { pid, loads, cancels, loadMs };
    },
  };
}

it("loads a model once, and counts the time against the call that waited for it", async () => {
  const { tell } = openFake();
  const first = await tell("answer");
  expect(first.loadMs).toBeGreaterThan(0);
  expect(await tell("answer")).toMatchObject({ pid: first.pid, loads: 1, loadMs: 0 });
});

it.each([
  ["crash", 60_000, /^crashed: the built-in engine ended with exit code 134 \(GGML_ASSERT/],
  ["hang", 2000, /^timed out: the built-in engine did not embed within 2000 ms/],
])("names a %s as a failure to retry, and answers the retry from a new process", async (order, deadlineMs, message) => {
  const { tell } = openFake(deadlineMs);
  const { pid } = await tell("answer");
  const failure = await failureOf(tell(order));
  expect([failure.message, FAILURES[failure.failure]]).toEqual([expect.stringMatching(message), "passing"]);
  expect(await tell("answer")).toMatchObject({ pid: expect.toSatisfy((next) => next !== pid), loads: 1 });
  await expect.poll(() => isAlive(pid)).toBe(false);
});

it("passes on the child's own failure, and keeps the child", async () => {
  const { tell } = openFake();
  const { pid } = await tell("answer");
  expect((await failureOf(tell("refuse"))).message).toBe("prompt too long: it is. Cut.");
  expect((await tell("answer")).pid).toBe(pid);
});

it("cancels a call that is aborted, and keeps the child", async () => {
  const [{ tell }, stop] = [openFake(), new AbortController()];
  const { pid } = await tell("answer");
  const ignored = tell("ignore", stop.signal);
  await tell("answer");
  stop.abort("enough");
  await expect(ignored).rejects.toBe("enough");
  expect(await tell("answer")).toMatchObject({ pid, cancels: 1 });
});

it("ends the child on close, and starts no other", async () => {
  const { client, tell } = openFake();
  const { pid } = await tell("answer");
  await client.close();
  expect(isAlive(pid)).toBe(false);
  expect((await failureOf(tell("answer"))).failure).toBe("unreachable");
});
