import * as fc from "fast-check";
import { expect, it } from "vitest";
import type { Request, RequestResult } from "../../src/law/request.js";
import { crossBoundary, emptyPlannerState } from "../../src/schedule/boundary.js";
import { openWorld, villageSettings } from "../support/lawful.js";

const usual = villageSettings();
const settings = { ...usual, talk: { ...usual.talk, speech: false, reflection: false } };
const person = (id: number): { id: number; name: string; persona: string } => ({ id, name: `V${id}`, persona: "" });

/** One worker that takes `ticks` over each request. Nobody's answer is adopted, so each waits again at once. */
function* plansAsked(castAt: (tick: number) => number[], ticks: number, until: number): Generator<[number, number]> {
  const state = emptyPlannerState();
  const queue: Omit<Request, "run">[] = [];
  let worked = 0;
  for (let tick = 1; tick <= until; tick++) {
    const cast = castAt(tick).map(person);
    const done = queue.length > 0 && ++worked % ticks === 0 ? queue.splice(0, 1) : [];
    const results = done.map((one) => ({ ...one, ending: "done", calls: [{ busy_ms: 1 }] }) as RequestResult);
    const capacity = { workers: 1, planTicks: undefined, tickMs: 100 };
    const world = openWorld({ cast: () => cast });
    const { requests } = crossBoundary(state, world, settings, { happened: {}, results, capacity });
    queue.push(...requests);
    for (const { asking } of requests) if (asking) yield [tick, asking.self];
  }
}

it("plans for each resident while a visitor joins every 10 ticks", () => {
  const castAt = (tick: number): number[] => [1, 2, 3, 4, ...[5, 6, 7, 8].map((id) => id + Math.floor(tick / 10))];
  const late = [...plansAsked(castAt, 20, 600)].filter(([tick]) => tick > 400).map(([, self]) => self);
  expect(late).toEqual(expect.arrayContaining([1, 2, 3, 4]));
});

it("asks nobody ahead of somebody who has waited longer, whoever joins, leaves or comes back", () => {
  const SPELL = 10;
  const casts = fc.array(fc.uniqueArray(fc.integer({ min: 1, max: 9 }), { minLength: 6 }), {
    minLength: 20,
    maxLength: 40,
  });
  fc.assert(
    fc.property(casts, fc.integer({ min: 1, max: 25 }), (spells, ticks) => {
      const castAt = (tick: number): number[] => spells[Math.floor((tick - 1) / SPELL)] ?? [];
      const answeredAt = new Map<number, number>();
      const waitsSince = (id: number, now: number): number => {
        let joined = now;
        while (castAt(joined - 1).includes(id)) joined--;
        return Math.max(joined - 1, answeredAt.get(id) ?? 0);
      };
      // A wave of embedding may come between, so only the first 250 ticks have exact answer times.
      for (const [tick, self] of plansAsked(castAt, ticks, Math.min(250, spells.length * SPELL))) {
        expect(waitsSince(self, tick)).toBe(Math.min(...castAt(tick).map((id) => waitsSince(id, tick))));
        answeredAt.set(self, tick + ticks);
      }
    }),
  );
});
