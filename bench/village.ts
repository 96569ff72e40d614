/**
 * Do villagers heed what has been done to them? With `--data`, it reads a stored village and says how often a gift or a
 * theft reached the prompt. Unless `--no-model` is given, it then weighs gifts over the shipped cast, in four choices each.
 */

import { Command } from "commander";
import { closingAfter } from "../src/base/closer.js";
import type { ModelFlags } from "../src/cli/flags.js";
import { percent, print } from "../src/cli/print.js";
import { interruption, openTerminal } from "../src/cli/terminal.js";
import { villageGame } from "../src/cli/village.js";
import { visit } from "../src/cli/visit.js";
import { readSettings } from "../src/config/config.js";
import type { Character, View } from "../src/game/view.js";
import { type Answering, answer } from "../src/jobs/answer.js";
import { startMeter } from "../src/jobs/meter.js";
import type { Asking } from "../src/law/request.js";
import { modelOptionsOf } from "../src/library/options.js";
import { total } from "../src/measure/round.js";
import { type Choosing, firstOptions } from "../src/mind/choose.js";
import { type Composed, compose, shownFor } from "../src/mind/prompt.js";
import type { Memory } from "../src/mind/recall.js";
import { openModels } from "../src/models/source.js";
import type { Sql } from "../src/store/sql.js";

const WITHIN_TICKS = 1000;
/** The probabilities of options that are not scored exactly are high estimates, which would swell the whole. */
const LEADERS_SCORED = 5;
const TICKS_TRIED = 50;

const flags = new Command("village")
  .option("--data <dir>", "a stored village to read")
  .option("--engine <name>", "builtin or ollama")
  .option("--model <name>", "the model (default: the usual one)")
  .option("--no-model", "only read the stored village")
  .parse()
  .opts<Pick<ModelFlags, "engine"> & { data?: string; model?: string | false }>();

const game = villageGame(undefined);
const settings = readSettings(undefined, "default", game);
const village = game.world(undefined, game.replays.foundedOn(undefined));
const cast = village.cast();

if (flags.data) print(await visit(flags, ({ sql }) => dealingsInPrompts(sql)));
if (flags.model !== false) {
  const choice = { engine: flags.engine, model: flags.model };
  await closingAfter(async (closer) => {
    const [signal, terminal] = [interruption(), closer.adopt(openTerminal())];
    const models = await closer.adopt(openModels(modelOptionsOf(terminal.choice(choice), settings))).ready(signal);
    const model = startMeter(models, signal, 0);
    print(`${model.pin.name} on ${model.pin.server}, over ${cast.length} villagers:`);
    print(await giftsToThieves(model));
    print(await giftsToStrangers(model));
  });
}

/** One case is a plan's prompt, somebody in sight, and their newest gift to the villager or theft from it. */
async function dealingsInPrompts(sql: Sql): Promise<string> {
  const cases = await sql<{ prompt: string; text: string }>(
    `SELECT DISTINCT ON (r.id, m.about, m.text ~ ' took ') c.prompt, m.text
       FROM request r JOIN answer a ON a.request = r.id JOIN call c ON c.id = a.call
       JOIN memory m ON m.villager = r.villager AND m.tick BETWEEN r.tick - $1 AND r.tick
      WHERE r.kind = 'plan' AND m.kind = 'saw' AND m.text ~ ' (put|took) [0-9]+ parcel'
        AND r.view::jsonb -> 'sees' @> jsonb_build_array(jsonb_build_object('id', m.about[1]))
      ORDER BY r.id, m.about, m.text ~ ' took ', m.id DESC`,
    [WITHIN_TICKS],
  );
  const worded = (text: string): string =>
    settings.rewordings.reduce((words, { match, as }) => words.replace(new RegExp(match, "u"), as), text);
  const shown = cases.filter(({ prompt, text }) => prompt.includes(worded(text)) || prompt.includes(text)).length;
  const share = percent(cases.length > 0 ? shown / cases.length : null);
  return `A gift or theft by somebody in sight, within ${WITHIN_TICKS} ticks, was in the prompt ${shown} times of ${cases.length} (${share}).`;
}

async function giftsToThieves(model: Answering): Promise<string> {
  const [without, robbed]: [number[], number[]] = [[], []];
  for (const self of cast) {
    const [other] = strangersTo(self);
    const text = `${other.name} took 5 parcels out of ${self.name}'s hands, 5.0 grams`;
    const theft: Memory = { id: 1, tick: 0, kind: "saw", text, weight: 8, about: [other.id] };
    const asking = { ...askingOf(self, [other]), tick: 100 };
    without.push(...(await giftChances(model, composed(asking, [], model), [other])));
    robbed.push(...(await giftChances(model, composed(asking, [theft], model), [other])));
  }
  return `A gift to a neighbour has a mean probability of ${percent(mean(without))}, and of ${percent(mean(robbed))} once that neighbour has robbed them.`;
}

/** Each villager is asked with the two named in both orders, so that a liking for one name is not taken for one for a place. */
async function giftsToStrangers(model: Answering): Promise<string> {
  const [toFirstNamed, toFirstSeen]: [number[], number[]] = [[], []];
  for (const self of cast) {
    const [one, other] = strangersTo(self);
    const asking = askingOf(self, [one, other]);
    // With only the two gifts on offer, both are scored exactly. The prompt does not list the options, so it is the same.
    const view = { ...asking.view, withdrawn: game.verbs.map(({ name }) => name).filter((name) => name !== "hand") };
    const byOrder = new Map<boolean, Composed>();
    for (let tick = 0; tick < TICKS_TRIED; tick++) {
      const scene = composed({ ...asking, view, tick }, [], model);
      const { prompt } = scene.prompt;
      byOrder.set(prompt.lastIndexOf(one.name) < prompt.lastIndexOf(other.name), scene);
    }
    for (const [oneIsNamedFirst, scene] of byOrder) {
      const [toOne = 0, toOther = 0] = await giftChances(model, scene, [one, other]);
      toFirstSeen.push(toOne / (toOne + toOther));
      toFirstNamed.push((oneIsNamedFirst ? toOne : toOther) / (toOne + toOther));
    }
  }
  return `Of a gift to one of two strangers, ${percent(mean(toFirstNamed))} goes to the one named first in the scene, and ${percent(mean(toFirstSeen))} to the one first in the view.`;
}

async function giftChances(model: Answering, scene: Composed, others: readonly Character[]): Promise<number[]> {
  const options = firstOptions(scene.choosing as Choosing);
  const gifts = others.map(
    ({ name }) => options.find(({ verb, labels }) => verb.name === "hand" && labels.who === name)?.sentence,
  );
  const { decisions = [] } = await answer(model, scene, { most: 1, weigh: gifts[0], exactly: LEADERS_SCORED });
  return gifts.map((gift) => {
    const chance = decisions[0]?.leading.find(({ sentence }) => sentence === gift);
    if (!chance) throw new Error(`${model.pin.server} gave no probability for a gift`);
    return chance.probability;
  });
}

function composed(asking: Asking, memories: readonly Memory[], { tuned = false }: Answering): Composed {
  return compose(asking, shownFor(asking, memories, [], settings), cast, settings, tuned);
}

/** The villager's own view at the founding, with only these others in sight, at arm's length and looking alike. */
function askingOf(self: Character, others: readonly Character[]): Asking {
  const own = village.view(self.id);
  const who = others.map(({ id }) => id);
  const view: View = {
    ...own,
    sees: who.map((id) => ({ id, at: own.at, distance: 1 })),
    reach: { go: own.reach?.go ?? {} },
    routes: [],
  };
  return { topic: { kind: "plan" }, self: self.id, tick: 0, view };
}

/** The next two in the cast whom the villager's persona does not mention. */
function strangersTo(self: Character): [Character, Character] {
  const at = cast.indexOf(self);
  const others = [...cast.slice(at + 1), ...cast.slice(0, at)].filter(({ name }) => !self.persona.includes(name));
  return others.slice(0, 2) as [Character, Character];
}

function mean(numbers: readonly number[]): number {
  return total(numbers) / numbers.length;
}
