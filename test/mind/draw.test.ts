import * as fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { type Chance, type Drawing, draw, type Scorer } from "../../src/mind/draw.js";

type LogProbs = Record<string, number>;

/** A model whose tokens are letters. `logProbs` has that of each letter, under all the text up to and with it. */
function reading(logProbs: LogProbs, leads: string[] = []): Scorer {
  return async (_text, endings, at) => {
    const lead = endings[at ?? -1] ?? "";
    if (lead) leads.push(lead);
    const bounds = endings.map((ending) => {
      const read = [...ending].map((_, end) => ending.slice(0, end + 1));
      const known = read.filter((start) => lead.startsWith(start.slice(0, -1)));
      return { logProb: known.reduce((sum, start) => sum + (logProbs[start] ?? 0), 0), exact: known.includes(ending) };
    });
    return { bounds };
  };
}

/** The same model, reading every ending to its end at once. */
function exhaustive(logProbs: LogProbs): Scorer {
  return async (text, endings) => {
    const bounds = endings.map(async (_, at) => (await reading(logProbs)(text, endings, at)).bounds[at]);
    return { bounds: await Promise.all(bounds) };
  };
}

async function drawn(score: Scorer, endings: string[], drawing: Drawing): Promise<string | undefined> {
  return endings[((await draw(score, "", endings, drawing)) as { index: number }).index];
}

async function chancesOf(logProbs: LogProbs, endings: string[], more: Partial<Drawing>): Promise<Chance[]> {
  return (await draw(reading(logProbs), "", endings, { temperature: 0, seed: 1, ...more })).chances;
}

const searches = fc
  .uniqueArray(fc.string({ unit: fc.constantFrom(..."abc"), minLength: 1, maxLength: 4 }), {
    minLength: 1,
    maxLength: 12,
  })
  .chain((endings) => {
    const starts = endings.flatMap((ending) => [...ending].map((_, end) => ending.slice(0, end + 1)));
    const logProb = fc.integer({ min: -5000, max: 0 }).map((thousandths) => thousandths / 1000);
    return fc.record({
      endings: fc.constant(endings),
      shuffled: fc.shuffledSubarray(endings, { minLength: endings.length }),
      logProbs: fc.record(Object.fromEntries(starts.map((start) => [start, logProb]))),
      bonuses: fc.array(fc.nat(3), { minLength: endings.length, maxLength: endings.length }),
      drawing: fc.record({ temperature: fc.constantFrom(0.1, 0.4, 1, 2), seed: fc.nat() }),
    });
  });

describe("the search", () => {
  it("draws what scoring every ending would, under the same noise", () =>
    fc.assert(
      fc.asyncProperty(searches, async ({ endings, logProbs, bonuses, drawing }) => {
        const how = { ...drawing, bonuses: async () => bonuses };
        expect(await drawn(reading(logProbs), endings, how)).toBe(await drawn(exhaustive(logProbs), endings, how));
      }),
      { numRuns: 300 },
    ));

  it("draws the same in whatever order the endings come", () =>
    fc.assert(
      fc.asyncProperty(searches, async ({ endings, shuffled, logProbs, drawing }) => {
        const score = reading(logProbs);
        expect(await drawn(score, shuffled, drawing)).toBe(await drawn(score, endings, drawing));
      }),
    ));

  const ODDS = { a: Math.log(0.8), ax: Math.log(0.75), ay: Math.log(0.25), b: Math.log(0.2), bz: Math.log(0.5) };
  const ENDINGS = ["ax", "ay", "bz"];

  it.each([
    [1, [6, 2, 1]],
    [0.5, [36, 4, 1]],
    [0, [1, 0, 0]],
  ])("at temperature %s draws them in the ratio %j, over seeds that count up", async (temperature, ratio) => {
    const draws: unknown[] = [];
    for (let seed = 0; seed < 3000; seed++) draws.push(await drawn(reading(ODDS), ENDINGS, { temperature, seed }));
    const total = ratio.reduce((sum, part) => sum + part);
    for (const [at, ending] of ENDINGS.entries()) {
      const share = draws.filter((one) => one === ending).length / draws.length;
      expect(Math.abs(share - (ratio[at] as number) / total), ending).toBeLessThan(0.025);
    }
  });

  it("gives up an ending that begins well and ends badly", async () => {
    const score = reading({ a: -0.1, ax: -9, b: -2, bz: -0.1 });
    expect(await drawn(score, ["ax", "bz"], { temperature: 0, seed: 1 })).toBe("bz");
  });

  it("does not read an ending that cannot win", async () => {
    const leads: string[] = [];
    await drawn(reading(ODDS, leads), ENDINGS, { temperature: 0, seed: 1 });
    expect(leads).not.toContain("bz");
  });

  it("gives exact chances for as many leaders as are asked for, and for an ending that is named", async () => {
    expect(await chancesOf(ODDS, ENDINGS, {})).toMatchObject([{ exact: true }, { exact: true }, { exact: false }]);
    const exact = [6, 2, 1].map((part) => ({ probability: expect.closeTo(part / 9, 9), exact: true }));
    expect(await chancesOf(ODDS, ENDINGS, { exactly: 3 })).toEqual(exact);
    expect(await chancesOf(ODDS, ENDINGS, { including: 2 })).toEqual(exact);
  });

  it("takes the reply of a server that gives no probabilities, and hands back one that strays", async () => {
    const replying = (reply: string): Promise<unknown> =>
      draw(async () => ({ reply }), "", ENDINGS, { temperature: 1, seed: 1 });
    expect([await replying("ay"), await replying("ay!")]).toEqual([{ index: 1, chances: [] }, { stray: "ay!" }]);
  });
});

it("lets a back end's own pick stand, with no further pass and no bonus", async () => {
  const bounds = [-1, -5].map((logProb, at) => ({ logProb, exact: at === 1 }));
  const score = vi.fn(async () => ({ bounds, picked: 1 }));
  const bonuses = vi.fn();
  expect(await draw(score, "", ["a", "b"], { temperature: 1, seed: 1, bonuses })).toMatchObject({ index: 1 });
  expect([score.mock.calls.length, bonuses.mock.calls.length]).toEqual([1, 0]);
});
