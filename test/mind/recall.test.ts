import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { cosineSpread } from "../../src/mind/cosine-spread.js";
import { cosineWith, embeddingOf } from "../../src/mind/embedding.js";
import { groundingSet, recall } from "../../src/mind/recall.js";
import { emptyStream, groupsAt, takeIn } from "../../src/mind/stream.js";
import { view, villageSettings } from "../support/lawful.js";

const { retrieval } = villageSettings();
const cosine = (a, b) => cosineWith(a)(b);
const vector = (...values) => embeddingOf(Float32Array.from(values));
const question = vector(1, 0);
const atCosine = (cos) => vector(cos, Math.sqrt(1 - cos * cos));

function streamOf(memories, vectorOf, now) {
  const stream = { ...emptyStream(), waiting: memories.toSorted((a, b) => a.tick - b.tick) };
  takeIn(stream, now, vectorOf);
  return stream;
}

describe("a day of 24 memories, at tick 2900", () => {
  // biome-ignore format: id, tick, weight, cosine, score
  const DAY = [
    [1, 901, 4, 0.4829, 1.8527], [2, 901, 2, 0.4875, 1.6663], [8, 999, 7, 0.4591, 2.0826],
    [11, 1015, 10, 0.5822, 2.752], [13, 1099, 5, 0.4591, 1.8842], [17, 1173, 4, 0.47, 1.8183],
    [25, 1337, 2, 0.4829, 1.662], [28, 1348, 3, 0.4401, 1.6339], [35, 1448, 5, 0.4016, 1.7228],
    [38, 1548, 3, 0.4016, 1.5285], [41, 1648, 3, 0.4016, 1.536], [44, 1748, 3, 0.4016, 1.5459],
    [47, 1848, 3, 0.4016, 1.559], [50, 1948, 3, 0.4016, 1.5763], [53, 2048, 3, 0.4016, 1.5991],
    [56, 2148, 3, 0.4061, 1.6427], [62, 2203, 2, 0.4759, 1.7726], [63, 2202, 2, 0.3789, 1.4811],
    [69, 2307, 5, 0.4591, 2.0706], [73, 2341, 4, 0.4769, 2.043], [83, 2776, 1, 0.4066, 2.0289],
    [84, 2781, 1, 0.4258, 2.0963], [86, 2883, 3, 0.4021, 2.4602], [87, 2899, 1, 0.3877, 2.2602],
  ];
  const memories = DAY.map(([id, tick, weight, cos]) => ({ id, tick, weight, text: String(cos), about: [] }));
  const stream = streamOf(memories, (text) => atCosine(Number(text)), 2900);
  const ranked = (changes) => recall(groupsAt(stream, 2900), question, 2900, { ...retrieval, ...changes });
  const ids = (changes) => ranked(changes).map(({ memory }) => memory.id);

  it("scores each within 0.0003 of the worked figure", () => {
    const scores = new Map(ranked({ k: 24 }).map(({ memory, score }) => [memory.id, score]));
    for (const [id, , , , score] of DAY) expect(Math.abs(scores.get(id) - score)).toBeLessThan(0.0003);
  });

  it("brings eight to mind, the old theft first", () => expect(ids({})).toEqual([11, 86, 87, 84, 8, 69, 73, 83]));

  it("ranks by the sum", () => {
    expect(ids({ k: 21 })).toEqual([11, 86, 87, 84, 8, 69, 73, 83, 13, 1, 17, 62, 35, 2, 25, 56, 28, 53, 50, 47, 44]);
  });

  it("sinks the theft to sixteenth under the product", () => {
    expect(ids({ k: 16, product: true })).toEqual([86, 69, 73, 87, 84, 83, 56, 62, 53, 63, 50, 47, 44, 41, 35, 11]);
  });

  it("puts the last meal first when relevance weighs 1", () =>
    expect(ids({ k: 3, relevance: 1 })).toEqual([86, 11, 87]));
});

describe("recall", () => {
  const memory = (id, tick, text = "a") => ({ id, tick, text, weight: 5, about: [] });

  it("equals the plain formula, ties and all, at any tick", () => {
    const axis = fc.integer({ min: -2, max: 2 });
    const lived = fc.array(
      fc.record({ tick: fc.nat(40).map((n) => n * 500), weight: fc.integer({ min: 1, max: 10 }), text: fc.nat(5) }),
      { maxLength: 200, size: "max" },
    );
    const weights = fc.record({
      recency: fc.nat(2),
      importance: fc.nat(2),
      relevance: fc.nat(3),
      k: fc.integer({ min: 1, max: 12 }),
      product: fc.boolean(),
    });
    const vectors = fc.array(fc.tuple(axis, axis), { minLength: 6, maxLength: 6 });
    fc.assert(
      fc.property(lived, vectors, weights, fc.nat(25_000), (events, points, settings, now) => {
        const memories = events.map((event, id) => ({ ...event, id, about: [] }));
        const vectorOf = (text) => vector(...points[text]);
        const plain = memories
          .filter(({ tick }) => tick <= now)
          .map(({ id, tick, weight, text }) => {
            const [r, i, v] = [0.5 ** ((now - tick) / 250), weight / 10, Math.max(0, cosine(question, vectorOf(text)))];
            return {
              id,
              score: settings.product
                ? r * i * v
                : settings.recency * r + settings.importance * i + settings.relevance * v,
            };
          })
          .sort((a, b) => b.score - a.score || a.id - b.id);
        const top = recall(groupsAt(streamOf(memories, vectorOf, Infinity), now), question, now, {
          half_life: 250,
          ...settings,
        });
        expect(top.map(({ memory, score }) => ({ id: memory.id, score }))).toEqual(plain.slice(0, settings.k));
      }),
      { numRuns: 300 },
    );
  });

  it("stops at a memory with no vector, and never scores it as nought", () => {
    const stream = streamOf(
      [memory(1, 10), memory(2, 20, "new"), memory(3, 30)],
      (text) => (text === "a" ? question : undefined),
      50,
    );
    expect(recall(groupsAt(stream, 50), question, 50, retrieval).map((scored) => scored.memory.id)).toEqual([1]);
    expect(stream.waiting.map(({ id }) => id)).toEqual([2, 3]);
  });

  it("refuses a memory from the future", () => {
    const stream = streamOf([memory(1, 60)], () => question, 60);
    expect(() => recall([...stream.byText.values()], question, 50, retrieval)).toThrow(
      "memory 1 is of tick 60, after tick 50",
    );
  });

  it("takes the cosine of the plain formula, at any width", () => {
    const number = fc.float({ min: 1, max: 99, noNaN: true });
    const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);
    fc.assert(
      fc.property(fc.array(fc.tuple(number, number), { minLength: 1, maxLength: 40, size: "max" }), (pairs) => {
        const [a, b] = [0, 1].map((side) => pairs.map((pair) => pair[side]));
        expect(cosine(vector(...a), vector(...b))).toBeCloseTo(dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)), 12);
      }),
    );
  });

  it("refuses vectors of two widths", () => expect(() => cosine(question, vector(1, 0, 0))).toThrow("2 numbers"));
});

it("the grounding set is self, who is in sight and who is remembered, each once and ascending", () => {
  const recalled = [{ about: [9, 2] }, { about: [4] }];
  expect(groundingSet({ self: 5, view, topic: { kind: "plan" } }, recalled)).toEqual([2, 4, 5, 9]);
});

it("the grounding set holds whoever a route leads to, and whoever is thought of", () => {
  const routes = [3, "pond"].map((to) => ({ to, via: ["home"] }));
  expect(groundingSet({ self: 5, view: { sees: [], routes }, topic: { kind: "plan" } }, [])).toEqual([3, 5]);
  expect(groundingSet({ self: 5, view: { sees: [] }, topic: { kind: "reflection", of: 7 } }, [])).toEqual([5, 7]);
});

it("a spread of 0.2 suits a relevance weight of 3", () => {
  const memories = Array.from({ length: 21 }, (_, step) => atCosine(0.38 + step / 100).values);
  expect(cosineSpread([question.values], memories).relevance).toBeCloseTo(3, 3);
});
