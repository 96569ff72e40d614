import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { type Meter, startMeter } from "../../src/jobs/meter.js";
import type { Generator } from "../../src/models/model.js";
import type { Question } from "../../src/models/question.js";

let slept = 0;
beforeEach(() => {
  slept = 0;
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval", "Date"] });
  vi.spyOn(performance, "now").mockImplementation(() => Date.now() + slept);
});
afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

/** `work` is the model's, which counts all of that time as reading the prompt. */
function meterOn(work: () => void, owedMs = 0): Meter {
  const generate = async (): Promise<object> => {
    const began = performance.now();
    work();
    return { spent: { load: 0, prompt: performance.now() - began } };
  };
  return startMeter({ generator: { generate } as unknown as Generator }, new AbortController().signal, owedMs);
}

it("bills all of a slow model's time, and the short work round it", async () => {
  const meter = meterOn(() => vi.advanceTimersByTime(30_000), 5);
  vi.advanceTimersByTime(20);
  await meter.generate({} as Question);
  expect(meter.read()).toMatchObject({ busy_ms: 30_025, prompt_ms: 30_000, output_ms: 0 });
});

it("does not bill a sleep of the process in mid-call", async () => {
  const meter = meterOn(() => {
    vi.advanceTimersByTime(400);
    slept = 125_000;
  });
  await meter.generate({} as Question);
  expect(meter.read()).toMatchObject({ busy_ms: 400, prompt_ms: 400, output_ms: 0 });
});

it("does not bill a wait for the store, whether in this job or at the end of the last", async () => {
  const meter = meterOn(() => vi.advanceTimersByTime(400), 8000);
  vi.advanceTimersByTime(8000);
  await meter.generate({} as Question);
  expect(meter.read().busy_ms).toBe(400);
});
