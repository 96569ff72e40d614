/**
 * How soon and how rightly a player is answered, on the real model, while 24 characters plan. Each character learns its
 * facts at the start, and is asked 500 ticks and 200 memories later. docs/sense.md has the method.
 */

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { closingAfter } from "../src/base/closer.js";
import { shipped } from "../src/base/package.js";
import { print } from "../src/cli/print.js";
import { readJson } from "../src/config/files.js";
import { type Character, type Game, type Happened, type NewMemory, openPlanner, type World } from "../src/index.js";
import { spreadOf } from "../src/measure/spread.js";

const CAST = 24;
const PLAYER = { id: CAST + 1, name: "Traveller", persona: "The player." };
const [TICKS_BETWEEN, MEMORIES_BETWEEN] = [500, 200];

interface Question {
  from: "persona" | "memory" | "told";
  words: string;
  /** A pattern that a right reply matches, whatever its case. */
  right: string;
}

interface Witness extends Omit<Character, "id"> {
  memories: string[];
  /** What the player tells this character at the start. */
  told: string[];
  questions: Question[];
}

const flags = new Command("replies")
  .option("--questions <sets...>", "files in bench/questions", ["tuning", "held-out"])
  .option("--engine <name>", "builtin or ollama")
  .parse()
  .opts<{ questions: string[]; engine?: "builtin" | "ollama" }>();

const witnesses = flags.questions.flatMap((set) =>
  (readJson(shipped(`bench/questions/${set}.json`)).characters as Witness[]).map((witness) => ({ ...witness, set })),
);
const extras = readJson(shipped("configs/cast.json")).cast as Witness[];
const people = [...witnesses, ...extras].slice(0, CAST).map(({ name, persona }, at) => ({ id: at + 1, name, persona }));

/** People stand about in threes, and the player is within earshot of whoever it has last spoken to. */
class Market implements World {
  playerWith = 0;
  cast = (): Character[] => [...people, PLAYER];
  view: World["view"] = (self) => {
    const near = people.filter(({ id }) => id !== self && Math.ceil(id / 3) === Math.ceil(self / 3));
    const seen = self === PLAYER.id ? [] : [...near, ...(self === this.playerWith ? [PLAYER] : [])];
    const places = { well: { x: 0, y: 0 }, gate: { x: 9, y: 0 }, chapel: { x: 0, y: 9 } };
    return { sees: seen.map(({ id }) => ({ id })), facts: { weather: "fair" }, places };
  };
  reach = (): undefined => undefined;
  freshness = (): undefined => undefined;
  busy = (id: number): string | undefined => (id === PLAYER.id ? "played" : undefined);
}

const market: Game<Market> = {
  game: "market",
  verbs: [
    { name: "go", args: { place: { type: "cell" } }, span: 30, does: "walks to the {place}", moves: true },
    { name: "greet", args: { who: { type: "body" } }, span: 20, does: "greets {who}" },
    { name: "help", args: { who: { type: "body" } }, span: 30, does: "lends {who} a hand" },
    { name: "work", args: {}, span: 40, does: "gets on with the day's work" },
    { name: "rest", args: {}, span: 30, does: "sits and rests" },
  ],
  world: () => new Market(),
};

const SOMEBODY =
  "A pedlar,A shepherd,An old woman,A soldier,A small girl,The miller's son,A pilgrim,A carter,A monk,A beggar";
const GOINGS_ON =
  "haggled over a cheese,dropped a basket of eggs,asked the way to the chapel,led a donkey past,sang out of tune," +
  "complained of the heat,drew water at the well,counted out some coins,lost a hat to the wind,chased a dog off," +
  "ate an apple,mended a boot,fell asleep on a bench,bought a bunch of onions,quarrelled with a porter," +
  "swept the steps,read a notice on the gate,carried firewood home,fed the pigeons,sheltered under an awning";
const IDLE = GOINGS_ON.split(",").flatMap((act) => SOMEBODY.split(",").map((who) => `${who} ${act}`));

/** The facts at tick 1, and then a day's idle sights, which weigh as much as the facts do. */
function dayAt(tick: number): Happened {
  const due = (at: number): number => Math.floor((at * MEMORIES_BETWEEN) / TICKS_BETWEEN);
  const memories = witnesses.flatMap(({ memories: facts }, at) =>
    (tick === 1 ? facts : IDLE.slice(due(tick - 2), due(tick - 1))).map(
      (text): NewMemory => ({ character: at + 1, kind: "saw", text, weight: 3 }),
    ),
  );
  return { memories };
}

await closingAfter(async (closer) => {
  const data = mkdtempSync(join(tmpdir(), "firstlight-replies-"));
  closer.defer(() => rmSync(data, { recursive: true }));
  const planner = closer.adopt(await openPlanner(market, { data, engine: flags.engine }));
  const { clock, events, world } = planner;
  const idle = (ticks: number): Promise<void> => clock.run(() => ({}), { ticks });

  async function say(hearer: number, words: string): Promise<{ reply: string; ms: number }> {
    const [answered, began] = [new AbortController(), performance.now()];
    events.once("spoken", (_speaker, _hearer, reply) => answered.abort(reply));
    events.once("unanswered", (_speaker, _hearer, _words, why) => answered.abort(`(no reply: ${why})`));
    world.playerWith = hearer;
    planner.boundary({ said: [{ speaker: PLAYER.id, hearer, words }] });
    await clock.run(() => ({}), { signal: answered.signal });
    world.playerWith = 0;
    events.removeAllListeners("spoken").removeAllListeners("unanswered");
    return { reply: answered.signal.reason, ms: performance.now() - began };
  }

  // The model has loaded once it has made a plan.
  const planned = new AbortController();
  events.once("row", () => planned.abort());
  await clock.run(() => ({}), { signal: planned.signal });
  for (const [at, { told }] of witnesses.entries()) for (const words of told) await say(at + 1, words);
  const start = planner.tick;
  await clock.run(() => dayAt(planner.tick + 1 - start), { ticks: TICKS_BETWEEN + 1 });
  const planMs = (await planner.report()).round?.plan_ms ?? Number.NaN;

  const asked: (Question & { set: string; ok: boolean; ms: number })[] = [];
  for (const [at, { name, set, questions }] of witnesses.entries()) {
    for (const question of questions) {
      // Plans start again in the pause, so each question finds the worker somewhere in one.
      await idle(5 + ((asked.length * 7) % 10));
      const { reply, ms } = await say(at + 1, question.words);
      const ok = !reply.startsWith("(no reply") && new RegExp(question.right, "iu").test(reply);
      print(`${ok ? "right" : "WRONG"} ${Math.round(ms)} ms  ${question.words}  ${name}: ${reply}`);
      asked.push({ ...question, set, ok, ms });
    }
  }

  for (const group of [...flags.questions, "persona", "memory", "told"]) {
    const own = asked.filter(({ set, from }) => set === group || from === group);
    print(`${group}: ${own.filter(({ ok }) => ok).length} of ${own.length} right`);
  }
  const { median = 0 } = spreadOf(asked.map(({ ms }) => ms)) ?? {};
  print(
    `The median reply took ${Math.round(median)} ms, the cost of ${(median / planMs).toFixed(1)} plans at ${Math.round(planMs)} ms.`,
  );
});
