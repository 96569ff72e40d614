import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { Topic } from "../../src/law/request.js";
import { recentTicks, shownFor } from "../../src/mind/prompt.js";
import type { Memory } from "../../src/mind/recall.js";
import { append, emptyStream, recentIn } from "../../src/mind/stream.js";
import { view, villageSettings } from "../support/lawful.js";

const settings = villageSettings();
const NOW = 2000;
const [ANDER, MOSE] = [2, 3];

let ids = 0;
function memory(tick: number, weight: number, text: string, about: number[] = []): Memory {
  return { id: ++ids, tick, kind: "saw", text, weight, about } as Memory;
}

const many = (make: (at: number) => Memory): Memory[] => Array.from({ length: 30 }, (_, at) => make(at));

/** What Halla is shown with Ander in sight. `lived` is oldest first, and `ranked` is what recall gave. */
function shown(lived: Memory[], ranked: Memory[], topic: Topic = { kind: "plan" }): string[] {
  const stream = emptyStream();
  append(stream, lived);
  const recent = recentIn(stream, NOW, recentTicks(settings));
  return shownFor({ topic, self: 1, tick: NOW, view }, recent, ranked, settings).map(({ text }) => text);
}

describe("a plan's prompt", () => {
  it("has a memory of weight 10 that recall has not ranked, though recall could fill it", () => {
    const old = many((at) => memory(1900, 8, `Ander won race ${at}`, [ANDER]));
    expect(shown([...old, memory(NOW, 10, "the house is on fire")], old).at(-1)).toBe("the house is on fire");
  });

  it("has a theft of 1,000 ticks ago by somebody in sight, whatever has been seen since", () => {
    const theft = memory(1000, 8, "Ander took 4 parcels out of Halla's hands, 2.0 grams", [ANDER]);
    const since = [
      ...many((at) => memory(1900, 4, `Ander came into sight, ${at}.0 cells off`, [ANDER])),
      ...many((at) => memory(1950, 3, `Ander waved ${at} times`, [ANDER])),
      ...many((at) => memory(1990, 8, `Ander told Halla: "Day ${at}."`, [ANDER])),
      ...many((at) => memory(1999, 10, `Mose broke pot ${at}`, [MOSE])),
    ];
    const texts = shown([theft, ...since], since.toReversed());
    expect(texts[0]).toBe("Ander stole food from Halla");
    expect(texts.join()).not.toContain("came into sight");
  });

  it("has what recall ranks, however old, and nothing of the future", () => {
    const old = memory(5, 2, "found a ring");
    expect(shown([old, memory(NOW + 1, 10, "the house is on fire")], [old])).toEqual(["found a ring"]);
  });

  it("keeps a quotation as it was said, though it reads like what the game rewords", () => {
    const said = memory(NOW, 9, 'Ander told Halla: "Mose came into sight, running"', [ANDER]);
    expect(shown([said], [])).toEqual([said.text]);
  });

  it("has each text once, oldest first, and no more than the profile allows", () => {
    const event = fc.tuple(fc.nat(NOW), fc.integer({ min: 1, max: 10 }), fc.nat(20), fc.subarray([ANDER, MOSE]));
    fc.assert(
      fc.property(fc.array(event, { maxLength: 60, size: "max" }), (events) => {
        const lived = events
          .toSorted(([a], [b]) => a - b)
          .map(([tick, weight, text, about]) => memory(tick, weight, `thing ${text}`, about));
        const asking = { topic: { kind: "plan" } as const, self: 1, tick: NOW, view };
        const chosen = shownFor(asking, lived.toReversed(), lived, settings);
        const texts = new Set(lived.map(({ text }) => text));
        expect(new Set(chosen.map(({ text }) => text)).size).toBe(chosen.length);
        expect(chosen).toHaveLength(Math.min(texts.size, settings.profile.memories_shown));
        expect(chosen).toEqual(chosen.toSorted((a, b) => a.tick - b.tick));
      }),
    );
  });
});

it("a line's prompt has the conversation so far, in order", () => {
  const other = many((at) => memory(1900, 10, `Mose broke pot ${at}`, [MOSE]));
  const talk = ['told Ander: "Hungry?"', 'Ander told Halla: "Always."'].map((text) => memory(NOW, 4, text, [ANDER]));
  const texts = shown([...other, ...talk], other, { kind: "line", hearer: ANDER, turn: 3 });
  expect(texts.slice(-2)).toEqual(talk.map(({ text }) => text));
});

it("a reflection's prompt has only what the other has to do with, and no earlier thought", () => {
  const lived = [
    memory(1900, 10, "Ander broke a pot", [ANDER]),
    memory(1900, 5, "Mose mended it", [MOSE]),
    { ...memory(1950, 9, 'thought of Mose: "Handy."', [MOSE]), kind: "thought" as const },
  ];
  expect(shown(lived, lived, { kind: "reflection", of: MOSE })).toEqual(["Mose mended it"]);
});

it("shows a plan the two best quotations, and gives the places of the others to deeds", () => {
  const talk = many((at) => memory(1990, 4, `Mose told Tom: "Day ${at}."`, [MOSE]));
  const deeds = many((at) => memory(1995, 3, `Mose broke pot ${at}`, [MOSE]));
  const texts = shown([...talk, ...deeds], talk.slice(0, 8));
  expect(texts.filter((text) => text.includes("told"))).toEqual(['Mose told Tom: "Day 0."', 'Mose told Tom: "Day 1."']);
  expect(texts).toHaveLength(8);
});

it("lets old small talk and old thoughts of the absent fade from a plan, and keeps what it was told", () => {
  const thought = (text: string, of: number): Memory => ({ ...memory(1000, 9, text, [of]), kind: "thought" });
  const [told, ofAnder] = [
    memory(1000, 8, 'Mose said: "It is under the mat."', [MOSE]),
    thought('thought: "Fox."', ANDER),
  ];
  const old = [memory(1000, 4, 'Mose told Tom: "Fine day."', [MOSE]), thought('thought: "Owl."', MOSE), told, ofAnder];
  old.push(memory(NOW, 4, 'Mose told Tom: "Rain soon."', [MOSE, 4]));
  expect(shown(old, old)).toEqual([told.text, ofAnder.text]);
});

it("shows a reply what the player once said, and no old question or line of its own", () => {
  const said = (text, kind = "heard") => ({ ...memory(100, 8, text, [ANDER, 1]), kind });
  const told = said('Ander told Halla: "I cannot eat walnuts."');
  const noAnswers = [said('Ander told Halla: "What do you eat?"'), said('told Ander: "You eat moths."', "did")];
  const lived = [...noAnswers, ...many((at) => memory(200, 3, `Mose ate apple ${at}`)), told];
  const topic = { kind: "line", hearer: ANDER, turn: 2, after: "What can I not eat?", toPlayer: true };
  expect(shown(lived, lived, topic).filter((text) => !text.startsWith("Mose"))).toEqual([told.text]);
});
