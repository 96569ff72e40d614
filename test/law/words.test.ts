import { describe, expect, it } from "vitest";
import { judge } from "../../src/law/request.js";
import { bodiesNamed } from "../../src/law/words.js";
import { cast } from "../support/lawful.js";

function judgedIn(form, kind, answer) {
  const { content, refusal } = judge(answer, { topic: { kind } }, { cast, form, grounding: [1, 2], shown: [7, 8] });
  return refusal ?? content;
}

const FORMS = [
  ["says", (says) => JSON.stringify({ says })],
  ["text", (says) => says],
];

describe.each(FORMS)("a line in the form %s", (form, write) => {
  const line = (says) => judgedIn(form, "line", write(says));

  it("is accepted as it came", () =>
    expect(line(" Good morning, Ander. ")).toEqual({ words: " Good morning, Ander. " }));

  it.each([
    ["  ", "shape", "no words"],
    ["a".repeat(161), "shape", "161 characters, and the cap is 160"],
    ["one\ntwo", "shape", "a line break or a control character"],
    ["one\u2028two", "shape", "a line break or a control character"],
    ["nul\0", "shape", "a line break or a control character"],
    ["That is Mose's fault.", "grounding", "it names Mose, who is not in the grounding set"],
  ])("%j is refused by %s", (says, failed, reason) => expect(line(says)).toEqual({ failed, reason }));
});

describe.each(FORMS)("a reflection in the form %s", (form, write) => {
  const reflection = (says) => judgedIn(form, "reflection", write(says));

  it("is one statement, drawn from all that was shown", () =>
    expect(reflection("Ander is kind.")).toEqual({ statements: [{ text: "Ander is kind.", from: [7, 8] }] }));

  it.each([
    ["", "shape", "statement 1: no words"],
    ["I saw Mose.", "grounding", "statement 1: it names Mose, who is not in the grounding set"],
  ])("%j is refused by %s", (says, failed, reason) => expect(reflection(says)).toEqual({ failed, reason }));
});

describe("a reflection that release 0.1.0 stored", () => {
  const reflection = (...statements) => judgedIn("terse", "reflection", JSON.stringify({ statements }));
  const sound = { text: "Ander takes too much.", from: [7, 8] };

  it("is accepted when it cites only what it was shown", () =>
    expect(reflection(sound)).toEqual({ statements: [sound] }));

  it.each([
    ["shape", "a reflection of no statements", []],
    ["shape", "a reflection of 4 statements, and the cap is 3", [sound, sound, sound, sound]],
    ["shape", "statement 2: no citation", [sound, { ...sound, from: [] }]],
    ["grounding", "statement 2: it cites memory 9, which it was not shown", [sound, { ...sound, from: [7, 9] }]],
    ["grounding", "statement 1: it names Mose, who is not in the grounding set", [{ ...sound, text: "I saw Mose." }]],
  ])("is refused whole by %s for: %s", (failed, reason, statements) =>
    expect(reflection(...statements)).toEqual({ failed, reason }),
  );
});

describe("a line among strangers whose names are also words", () => {
  const people = ["Ada", "Will", "安", "美咲", "Old Bram"].map((name, index) => ({ id: index + 1, name }));
  const refusalOf = (words) =>
    judge(words, { topic: { kind: "line" } }, { cast: people, form: "text", grounding: [1], shown: [] }).refusal
      ?.reason;

  it.each([
    "Will you help me?",
    "Rest now. Will that do?",
    "祝你平安。",
    "今天天气很好。",
    "Yes.",
    "Good morning, Mr. Lee.",
  ])("accepts %j", (words) => expect(refusalOf(words)).toBeUndefined());

  it.each([
    ["Have you seen Will?", "Will"],
    ["Old Bram did it.", "Old Bram"],
    ["私は美咲が好き", "美咲"],
  ])("refuses %j, which surely names %s", (words, name) =>
    expect(refusalOf(words)).toBe(`it names ${name}, who is not in the grounding set`),
  );
});

describe("the bodies that words name", () => {
  const people = ["Ann", "Ann Marie", "José", "美咲"].map((name, index) => ({ id: index + 1, name }));

  it.each([
    ["Annual leave for Joséphine", []],
    ["Ann Marie came", [2]],
    ["Ann Marie and Ann", [2, 1]],
    ["Jose\u0301!", [3]],
    ["私は美咲が好き", [4]],
  ])("in %j are %j", (words, ids) => expect(bodiesNamed(words, people)).toEqual(ids));
});
