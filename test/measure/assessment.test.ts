import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { assess, type Evidence, withEarlierRound } from "../../src/measure/assessment.js";
import { splitOf, type Workload } from "../../src/measure/round.js";

const taking = (planMs: number, talkMs = 0): Workload[] => [
  { plans: 10, spent: splitOf((part) => 10 * ({ output: planMs, talk: talkMs }[part] ?? 0)) },
];

/** A round of 120 ticks, and plans that last the whole horizon. */
const VILLAGE: Evidence = {
  span: { run: 2, from: 100, to: 600 },
  characters: 24,
  noun: { one: "villager", many: "villagers" },
  pace: 10,
  horizon: 160,
  staleness: 160,
  workers: taking(500),
  planTicks: 160,
  answers: { all: 10, refused: 0 },
};

const of = (changes: Partial<Evidence>): ReturnType<typeof assess> => assess({ ...VILLAGE, ...changes });

describe("the verdict", () => {
  it.each<[string, Partial<Evidence>, boolean | null, string]>([
    ["the round fits the plans", {}, true, "keeps up: it gets round 24 villagers in 120 ticks, and a plan lasts 160."],
    ["one villager is quickly served", { characters: 1, workers: taking(1) }, true, "gets round 1 villager in 1 tick,"],
    ["the round outlasts the horizon", { workers: taking(3567) }, false, "habit drives about 81% of their time"],
    ["the round fits only the horizon", { planTicks: 25 }, false, "in 120 ticks, and a plan lasts 25, so habit"],
    ["the game ticks six times as fast", { pace: 60 }, false, "falls behind: it gets round 24 villagers in 720 ticks"],
    ["every plan would be stale", { workers: taking(20_000) }, false, "to be fresh: one takes 200 ticks"],
    [
      "every answer is refused",
      { planTicks: null, answers: { all: 3, refused: 3 } },
      false,
      "refused: 3 of the last 3",
    ],
    ["refusals use up the slack", { answers: { all: 10, refused: 4 } }, false, "with 4 of the last 10 never begun"],
    ["a call hangs", { obstacle: { kind: "silent", message: "" } }, false, "is not answering"],
    ["the server is gone", { obstacle: { kind: "server", message: "" } }, false, "is not answering"],
    ["the models are loading", { obstacle: { kind: "starting", message: "" } }, null, "not ready yet"],
    ["nothing has been answered", { workers: [] }, null, "No plan has been answered in this run yet"],
    ["nothing has been adopted", { planTicks: null }, null, "No plan has been adopted"],
    ["the game drives everybody", { characters: 0 }, null, "There is no villager for the model to steer"],
  ])("when %s", (_, changes, keeps_up, words) =>
    expect(of(changes)).toMatchObject({ keeps_up, meaning: expect.stringContaining(words) }),
  );

  it("advises on short plans by their length, and not by the horizon", () => {
    expect(of({ workers: taking(180, 60), planTicks: 45 }).advice).toBe(
      "Any one of these would keep up: 18 villagers, 7.8 ticks a second, 2 workers, no speech and reflection, " +
        "verbs whose steps make a plan last 58 ticks, or a model 1.3 times as quick.",
    );
  });

  it("gives only advice that would make the model keep up", () => {
    const between = (min: number, max: number): fc.Arbitrary<number> => fc.integer({ min, max });
    fc.assert(
      fc.property(
        between(1, 300),
        between(5, 9000),
        between(1, 160),
        between(0, 5),
        (characters, ms, planTicks, refused) => {
          // The odd fraction keeps a round from fitting exactly, where the last bit of a float would decide.
          const given = { characters, workers: taking(ms + Math.PI / 10), planTicks, answers: { all: 10, refused } };
          const { keeps_up, advice } = of(given);
          expect(advice === null).toBe(keeps_up);
          const ways: [RegExp, (number: number) => Partial<Evidence>][] = [
            [/(\d+) villager/, (characters) => ({ characters })],
            [/([\d.]+) ticks? a second/, (pace) => ({ pace })],
            [/(\d+) worker/, (workers) => ({ workers: Array(workers).fill(given.workers[0]) })],
            [/last (\d+) ticks/, (planTicks) => ({ planTicks })],
            [/([\d.]+) times as quick/, (times) => ({ workers: taking((ms + Math.PI / 10) / times) })],
          ];
          for (const [pattern, change] of ways) {
            const [, number] = advice?.match(pattern) ?? [];
            if (number) expect(of({ ...given, ...change(Number(number)) }).keeps_up, `${pattern} ${advice}`).toBe(true);
          }
        },
      ),
    );
  });

  it("shows an earlier run's round under that run's name, and does not go by it", () => {
    const restarted = of({ workers: [], span: { run: 3, from: 600, to: 600 } });
    expect(withEarlierRound(restarted, of({}))).toMatchObject({
      keeps_up: null,
      round: { round_ticks: 120 },
      round_span: { run: 2, from: 100, to: 600, plans: 10 },
    });
  });
});
