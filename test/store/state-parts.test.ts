import * as fc from "fast-check";
import { expect, it } from "vitest";
import { SMALL_STATE, splitState } from "../../src/store/state-parts.js";

const LARGE = JSON.stringify(
  Array.from({ length: 12_000 }, (_, id) => ({ id, x: (id * 7919) % 1000, name: `🙂${id}` })),
);

it("keeps a small state whole", () => {
  const state = LARGE.slice(0, SMALL_STATE);
  expect(splitState(state)).toEqual({ head: state, parts: [] });
});

it("cuts a state between characters, into pieces that add up to it", () => {
  const repeated = fc
    .string({ unit: "grapheme", minLength: 1 })
    .map((text) => `"${text.repeat(300_000 / text.length)}`);
  fc.assert(
    fc.property(repeated, (state) => {
      const { head, parts } = splitState(state);
      const pieces = [head, ...parts.map(({ text }) => text)];
      return parts.length > 0 && pieces.join("") === state && !pieces.some((piece) => /\p{Cs}/u.test(piece));
    }),
    { numRuns: 20, examples: [[`"${"🙂".repeat(150_000)}`], [LARGE]] },
  );
});

it("changes only a few parts for an insertion, wherever it is", () => {
  const before = new Set(splitState(LARGE).parts.map(({ key }) => key));
  expect(before.size).toBeGreaterThan(30);
  fc.assert(
    fc.property(fc.nat(LARGE.length), fc.string(), (at, text) => {
      const { parts } = splitState(LARGE.slice(0, at) + text + LARGE.slice(at));
      return parts.filter(({ key }) => !before.has(key)).length <= 4;
    }),
    { numRuns: 20 },
  );
});
