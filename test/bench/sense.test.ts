import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { shipped } from "../../src/base/package.js";
import { evenlyFrom, readCases, type Situation } from "../../src/bench/cases.js";
import { playerOf } from "../../src/bench/player.js";
import { type Player, scoreSense } from "../../src/bench/sense.js";
import type { Step } from "../../src/game/verbs.js";
import type { Models, Scoring } from "../../src/models/model.js";
import { casesFolder, weatherPair } from "./farm.js";

const rightStep = ({ right }: Situation): Step => right[0]?.steps[0] as Step;
const quietly = (): void => {};

describe("a file of cases", () => {
  it.each([
    [{ expect: [{ verb: "cover", crop: "peas" }] }, 'pairs[0].sides[1]: it expects {"verb":"cover","crop":"peas"}'],
    [{ expect: [{ verb: "greet", whom: "Ro" }] }, "which is not among its options"],
    [{ expect: [{ verb: "water" }] }, 'pairs[0]: "waters the beans" is right on both sides'],
    [{ sees: [{ name: "Ida" }] }, "two characters are called Ida"],
    [{ memorys: [] }, 'Did you mean "memories"?'],
  ])("is refused with %j", (changes, message) => {
    expect(() => readCases([casesFolder({ farm: [weatherPair("need", changes)] })], undefined)).toThrow(message);
  });

  it("is missed in a folder that has none", () => {
    expect(() => readCases([casesFolder({})], undefined)).toThrow("there is no .json file of cases in");
  });

  it("reads as the manual shows it", () => {
    const file = join(casesFolder({}), "farm.json");
    writeFileSync(file, /```json\n(.*?)```/s.exec(readFileSync(shipped("docs/sense.md"), "utf8"))?.[1] ?? "");
    const sentences = readCases([file], undefined).flatMap(({ sides }) => sides.map(({ right }) => right[0]?.sentence));
    expect(sentences).toEqual(["waters the beans", "covers the beans"]);
  });

  it("gives a sample of the shipped pairs one of each kind in each game", () => {
    const sample = evenlyFrom(readCases([shipped("cases/tuning")], undefined), 20);
    expect(new Set(sample.map(({ game, kind }) => `${game.game} ${kind}`)).size).toBe(20);
    expect(new Set(sample.slice(0, 4).map(({ game }) => game)).size).toBe(4);
    expect(new Set(sample.slice(0, 5).map(({ kind }) => kind)).size).toBe(5);
  });
});

describe("the sense score", () => {
  it("counts a pair only if both sides are right, by kind and by game, beside chance and cost", async () => {
    const greeting = weatherPair("sight", { expect: [{ verb: "greet" }] });
    const folder = casesFolder({ farm: [weatherPair("need"), greeting], garden: [weatherPair("need")] });
    const failsToGreet: Player = async (side) =>
      rightStep(side).verb === "greet" ? { refused: "prose", ms: 70 } : { step: rightStep(side), ms: 10 };
    const alwaysWaters: Player = async () => ({ step: { verb: "water", args: { crop: "beans" } }, ms: 1 });
    const [good, fixed] = await scoreSense([failsToGreet, alwaysWaters], readCases([folder], undefined), quietly);

    expect(good).toEqual({
      ...{ pairs: 3, right: 2, chance: 1 / 12, sides_right: 5, sides_refused: 1, median_ms: 10, mean_ms: 20 },
      by_kind: [
        { name: "need", pairs: 2, right: 2, chance: 1 / 16 },
        { name: "sight", pairs: 1, right: 0, chance: 1 / 8 },
      ],
      by_game: [
        { name: "farm", pairs: 2, right: 1, chance: 3 / 32 },
        { name: "garden", pairs: 1, right: 1, chance: 1 / 16 },
      ],
      misses: [
        {
          ...{ game: "farm", kind: "sight", about: "sight of weather" },
          sides: [
            { did: "waters the beans", right: true, expected: ["waters the beans"] },
            { did: "prose", right: false, expected: ["greets Ro", "greets Pim"] },
          ],
        },
      ],
    });
    expect(fixed).toMatchObject({ right: 0, sides_right: 3 });
  });

  it("warms every player up, untimed, and then has them take turns", async () => {
    const pairs = readCases([casesFolder({ farm: Array(6).fill(weatherPair("need")) })], undefined);
    let calls = "";
    const player =
      (letter: string): Player =>
      async (side) => {
        const warming = side.cast[0]?.name !== "Ida";
        calls += warming ? letter.toUpperCase() : letter;
        return { step: rightStep(side), ms: warming ? 5000 : 1 };
      };
    const senses = await scoreSense([player("a"), player("b")], pairs, quietly);
    expect(calls).toBe(`AB${"a".repeat(10)}${"b".repeat(10)}aabb`);
    expect(senses.map(({ mean_ms }) => mean_ms)).toEqual([1, 1]);
  });

  it("asks a tuned model for no more than its first intention", async () => {
    const asked: Scoring[] = [];
    const score = async (scoring: Scoring): Promise<object> => {
      asked.push(scoring);
      const liked = scoring.prompt.includes("frost") ? "covers" : "waters";
      const bounds = scoring.endings.map((ending) => ({ logProb: ending.includes(liked) ? 0 : -50, exact: true }));
      return { bounds, tokensOut: 0, spent: { load: 0, prompt: 0, output: 0 } };
    };
    const models = { generator: { pin: { digest: "tuned" }, adapter: "trained", score } } as unknown as Models;
    const player = playerOf(models, undefined, "default", new AbortController().signal);
    const pairs = readCases([casesFolder({ farm: [weatherPair("need")] })], undefined);
    expect(await scoreSense([player], pairs, quietly)).toMatchObject([{ right: 1 }]);
    expect(asked.map(({ endings }) => endings.length)).toEqual([4, 4, 4]);
  });
});
