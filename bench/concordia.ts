/**
 * Scores and times a first choice on the built-in engine, on Ollama and by Concordia's minimal agent on Ollama, by
 * turns and on the same weights. docs/sense.md says how to run it.
 */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { Command } from "commander";
import { type Closer, closingAfter } from "../src/base/closer.js";
import { shipped } from "../src/base/package.js";
import { evenlyFrom, readCases, SELF, SHIPPED_CASES, type Situation } from "../src/bench/cases.js";
import { playerOf } from "../src/bench/player.js";
import { type Player, type Sense, scoreSense } from "../src/bench/sense.js";
import { whole } from "../src/cli/flags.js";
import { bar, print, printJson } from "../src/cli/print.js";
import { senseLines } from "../src/cli/sense-text.js";
import { interruption, openTerminal } from "../src/cli/terminal.js";
import { readSettings } from "../src/config/config.js";
import type { Step } from "../src/game/verbs.js";
import { type Character, nameOf } from "../src/game/view.js";
import { modelOptionsOf } from "../src/library/options.js";
import { sceneText } from "../src/mind/scene.js";
import type { Engine } from "../src/models/engine.js";
import type { Models } from "../src/models/model.js";
import { OllamaLocator } from "../src/models/ollama/locate.js";
import { openModels } from "../src/models/source.js";

/** Concordia letters its options from a to z, and drops the rest. */
const MOST_OPTIONS = 26;

const flags = new Command("concordia")
  .option("--pairs <n>", "how many pairs, spread over kinds and games", whole(1), 20)
  .option("--cases <paths...>", "files or folders of cases (default: the shipped ones)")
  .option("--model <name>", "the model (default: the usual one)")
  .option("--python <program>", "a Python that has gdm-concordia and ollama", "python3")
  .option("--json", "print one JSON object")
  .parse()
  .opts<{ pairs: number; cases?: string[]; model?: string; python: string; json?: boolean }>();

const signal = interruption();
const terminal = openTerminal();
const fitting = readCases(flags.cases ?? [SHIPPED_CASES], undefined).filter(({ sides }) =>
  sides.every(({ options }) => options.length <= MOST_OPTIONS),
);
const pairs = evenlyFrom(fitting, flags.pairs);
if (!pairs[0]) throw new Error(`every pair has more than the ${MOST_OPTIONS} options that Concordia can offer`);
const settings = readSettings(undefined, "default", pairs[0].game);

await closingAfter(async (closer) => {
  closer.adopt(terminal);
  const open = (engine: Engine, model?: string): Promise<Models> =>
    closer.adopt(openModels(modelOptionsOf(terminal.choice({ engine, model }), settings))).ready(signal);
  const builtin = await open("builtin", flags.model);
  const model = builtin.generator.pin.name;
  const ollama = await open("ollama", model);
  const concordia = await openConcordia(model, closer);

  const names = [builtin.generator.pin.server, ollama.generator.pin.server, concordia.name];
  const players = [builtin, ollama].map((models) => playerOf(models, undefined, "default", signal));
  const senses = await scoreSense([...players, concordia.player], pairs, (part) => terminal.live(bar(part, 30)));
  terminal.close();
  const scored = names.map((name, at) => ({ name, sense: senses[at] as Sense }));
  if (flags.json) return printJson({ model, scored });
  print(senseLines(scored, `${flags.cases?.join(", ") ?? "the shipped model-labelled cases"}, with ${model}`));
});

/** Concordia gets an Ollama of its own, set up as ours is, so that neither empties the other's prompt cache. */
async function openConcordia(model: string, closer: Closer): Promise<{ name: string; player: Player }> {
  const env = { ...(settings.profile.new_engine && { OLLAMA_NEW_ENGINE: "1" }), ...process.env };
  const { endpoint } = await closer.adopt(new OllamaLocator(env, "127.0.0.1:11434", () => {})).find(signal);
  // Without -P, Python would take the driver itself for the package of the same name.
  const python = spawn(flags.python, ["-P", shipped("bench/concordia.py"), model], {
    env: { ...process.env, OLLAMA_HOST: endpoint.url },
    stdio: ["pipe", "pipe", "inherit"],
  });
  closer.defer(() => python.kill());
  signal.addEventListener("abort", () => python.kill());
  await once(python, "spawn");
  const lines = createInterface({ input: python.stdout })[Symbol.asyncIterator]();
  const reply = async <Reply>(): Promise<Reply> => {
    const { done, value } = await lines.next();
    if (done) throw new Error(`${flags.python} has stopped. It needs: pip install gdm-concordia ollama`);
    return JSON.parse(value);
  };

  const { version } = await reply<{ version: string }>();
  const player: Player = async (side) => {
    const name = nameOf(side.cast, SELF);
    const options = side.options.map(({ sentence }) => `${name} ${sentence}`);
    python.stdin.write(`${JSON.stringify({ name, observations: observationsOf(side), options })}\n`);
    const { choice, ms } = await reply<{ choice: string | null; ms: number }>();
    if (choice === null) return { ms, refused: "gave no option's letter" };
    return { ms, step: side.options[options.indexOf(choice)]?.steps[0] as Step };
  };
  return { name: `Concordia ${version}`, player };
}

/** Our own scene, word for word: the persona, and then the memories, facts and sights. */
function observationsOf({ cast, view, memories }: Situation): string[] {
  const { name, persona } = cast.find(({ id }) => id === SELF) as Character;
  const sights = view.sees.map(({ id, note }) => ({ name: nameOf(cast, id), note }));
  return sceneText({ name, persona, memories, facts: view.facts ?? {}, sights })
    .trim()
    .split("\n");
}
