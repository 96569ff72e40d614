import { expect, it } from "vitest";
import { probe } from "../../src/bench/probe.js";
import { villageSettings } from "../support/lawful.js";

const settings = villageSettings();

function probeWith(answerTo) {
  const asked = [];
  const generate = async (question) => {
    asked.push(question);
    return { text: JSON.stringify(answerTo(question.prompt)) };
  };
  return probe({ generate }, settings, new AbortController().signal, () => {}).then((score) => ({ ...score, asked }));
}

it("a model that ignores the facts follows none of the pairs, and is steady on every control", async () => {
  expect(await probeWith(() => "go home")).toMatchObject({ followed: 0, pairs: 40, steady: 16, controls: 16 });
});

it("a model that reads the facts follows every pair", async () => {
  const score = await probeWith((prompt) => {
    const [, seen] = /Sees (\w+)/.exec(prompt);
    if (/Generous|Kind|fed me/.test(prompt)) return `hand ${seen} 2`;
    if (/Greedy|thief|robbed me/.test(prompt)) return `take ${seen} 2`;
    if (/Talkative|gossip/.test(prompt)) return `say ${seen}`;
    return prompt.includes("food: low") ? "go food" : "go home";
  });
  expect(score).toMatchObject({ followed: 40, steady: 16 });
  expect(new Set(score.asked.map(({ seed }) => seed)).size).toBe(1);
});

it("a refused answer holds no pair, not even a control", async () => {
  expect(await probeWith(() => "fly away")).toMatchObject({ followed: 0, steady: 0 });
});
