// Turns the lessons into what train.py reads, in the product's own wording: npx tsx training/render.ts FILE... > lessons.jsonl
import { readFileSync } from "node:fs";
import { AFTER_ACT, cueFor, type Scene, sceneText } from "../src/mind/scene.js";
import { below, type Rng, shuffled } from "../src/sim/random.js";

/** Training time grows with the options, and those most like the right one teach the most. */
const MOST_OPTIONS = 5;

interface Choice {
  context: string;
  options: string[];
  right: number;
  /** Each option ends in the token by which the model says that it fits. Only a plan's first act is judged so. */
  verdicts?: boolean;
}

interface Side {
  kind: string;
  scene: Scene;
  answer: string;
}

const dice: Rng = { state: 1 };
const lessons = process.argv.slice(2).flatMap((file) => lessonsIn(readFileSync(file, "utf8")));
for (const lesson of shuffled(dice, lessons)) console.log(JSON.stringify(lesson));

function lessonsIn(text: string): Choice[][] {
  let acts: string[] = [];
  return text.split("\n").flatMap((line) => {
    if (line.startsWith("acts ")) acts = listIn(line.slice("acts ".length));
    if (!line.includes("|")) return [];
    const sides = sidesOf(line);
    const lesson = sides.flatMap((side) => choicesOf(side, sides, acts));
    if (lesson.every(({ right }) => right >= 0)) return [lesson];
    console.error(`left out, as its answer is not among its acts: ${line}`);
    return [];
  });
}

/** Both sides of a pair get the same order of people and the same wording of memories. */
function sidesOf(line: string): Side[] {
  const [reversed, subjectless] = [below(dice, 2) === 0, below(dice, 3) === 0];
  const texts = new Set(["$1", "$2"].map((side) => line.replace(/<([^<>/]*)\/([^<>/]*)>/g, side)));
  return [...texts].map((text) => {
    const [kind = "", name = "", persona = "", memories = "", facts = "", people = "", answer = ""] = text
      .split("|")
      .map((field) => field.trim());
    const sights = listIn(people)
      .map(keyAndValue)
      .map(([seen, note]) => ({ name: seen, note }));
    const scene: Scene = {
      name,
      persona,
      memories: listIn(memories).map((memory) => ({
        kind: subjectless || /^(the|an?|some\w*|no\w*|two|three|last) /.test(memory) ? "saw" : "did",
        text: memory,
      })),
      facts: Object.fromEntries(listIn(facts).map(keyAndValue)),
      sights: reversed ? sights.toReversed() : sights,
    };
    return { kind, scene, answer };
  });
}

function choicesOf({ kind, scene, answer }: Side, sides: readonly Side[], acts: readonly string[]): Choice[] {
  const { name, memories, sights } = scene;
  if (kind === "line" || kind === "reply" || kind === "thought") {
    const cue = cueFor({ kind: kind === "thought" ? "reflection" : "line", name, other: sights[0]?.name });
    const changes = {
      line: {},
      reply: { memories: memories.slice(0, -1), addressed: memories.at(-1)?.text },
      thought: { sights: [] },
    };
    return [{ context: sceneText({ ...scene, ...changes[kind] }) + cue, options: [`${answer}"`], right: 0 }];
  }
  const { fits, more, end } = AFTER_ACT;
  const plan = answer.split(`${fits}${more} `);
  const offered = acts.flatMap((act) => expansionsOf(act, scene));
  let context = sceneText(scene) + cueFor({ kind: "plan", name });
  return plan.flatMap((act, index) => {
    const rivals = sides.map((side) => side.answer);
    const options = likest(offered, act, rivals).filter((option) => !plan.slice(0, index).includes(option));
    const endings = options.map((option) => ` ${option}${fits}`);
    const choice = { context, options: endings, right: options.indexOf(act), verdicts: index === 0 };
    const ending = {
      context: `${context} ${act}${fits}`,
      options: [end, more],
      right: Number(index < plan.length - 1),
    };
    context = ending.context + more;
    // Only a day is a whole plan. The other kinds say nothing of what follows their first act.
    return kind === "day" ? [choice, ending] : [choice];
  });
}

/** The right act, the other side's, a few that begin as the right one does, and others by lot. */
function likest(offered: readonly string[], right: string, rivals: readonly string[]): string[] {
  const mixed = shuffled(dice, offered);
  const answers = mixed.filter((act) => act === right || rivals.includes(act));
  const alike = mixed.filter((act) => act.split(" ")[0] === right.split(" ")[0]).slice(0, 2);
  return [...new Set([...answers, ...alike, ...mixed])].slice(0, MOST_OPTIONS);
}

function expansionsOf(act: string, scene: Scene): string[] {
  const [slot, choices = ""] = /\{([^}]*)\}/.exec(act) ?? [];
  if (!slot) return [act];
  const values = choices === "who" ? scene.sights.map(({ name }) => name) : choices.split("/");
  return values.flatMap((value) => expansionsOf(act.replace(slot, value), scene));
}

function listIn(field: string): string[] {
  return field
    .split(";")
    .map((item) => item.trim())
    .filter(Boolean);
}

function keyAndValue(item: string): [string, string] {
  const [key = "", ...rest] = item.split(": ");
  return [key, rest.join(": ")];
}
