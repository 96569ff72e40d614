// Files of cases: pairs of situations in one game, each with the first acts that it calls for. docs/sense.md has the format.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { Misuse } from "../base/errors.js";
import { shipped } from "../base/package.js";
import { checked } from "../base/validate.js";
import { readSettings } from "../config/config.js";
import { type Folder, readJson } from "../config/files.js";
import * as shapes from "../game/schemas.js";
import type { Step, VerbTable } from "../game/verbs.js";
import type { Character, View } from "../game/view.js";
import { labelsOf } from "../law/describe.js";
import { type Option, optionsAfter } from "../law/options.js";
import type { Law } from "../law/rules.js";
import type { Memory } from "../mind/recall.js";

/** These were written after the prompt was tuned. */
export const SHIPPED_CASES: string = shipped("cases/held-out");

/** The one who chooses. Those in sight follow. */
export const SELF = 1;
const MEMORY_WEIGHT = 5;

const act = z.object({ verb: z.string() }).catchall(z.union([z.string(), z.number()]));

const memory = z.preprocess(
  (written) => (typeof written === "string" ? { text: written } : written),
  z.strictObject({ text: shapes.line(500), kind: z.enum(["saw", "did"]).default("saw") }),
);

const side = z.strictObject({
  name: shapes.label,
  persona: shapes.character.shape.persona.default(""),
  sees: z
    .array(z.strictObject({ name: shapes.label, note: shapes.line(100).optional() }))
    .max(100)
    .default([]),
  facts: z.record(z.string(), z.string()).default({}),
  places: z.array(shapes.label).max(100).default([]),
  sets: z.record(z.string(), z.array(shapes.label)).default({}),
  memories: z.array(memory).max(100).default([]),
  expect: z.array(act).min(1),
});

const keys = z.record(z.string(), z.unknown());

const casesFile = z.strictObject({
  ...shapes.gameFile.shape,
  note: z.string().optional(),
  pairs: z
    .array(
      z.strictObject({
        kind: shapes.line(40).default("other"),
        about: shapes.line(200).optional(),
        both: keys.default({}),
        sides: z.tuple([keys, keys]),
      }),
    )
    .min(1)
    .max(1000),
});

/** An act that is right. An argument that it leaves out may be anything. */
type Act = z.output<typeof act>;

/** What one character is shown, and what it should do first. */
export interface Situation {
  cast: Character[];
  view: View;
  memories: Memory[];
  expect: Act[];
  options: Option[];
  /** Those of the options that are expected. */
  right: Option[];
}

export interface Pair {
  game: shapes.GameFile;
  kind: string;
  about: string;
  /** Its place in its file, so that it is drawn alike whichever other pairs are asked. */
  seed: number;
  sides: [Situation, Situation];
}

/** The pairs of these files, and of the JSON files in these folders. It throws for a pair that could not be scored. */
export function readCases(paths: readonly string[], config: Folder): Pair[] {
  return paths.flatMap(filesAt).flatMap((file) => pairsIn(file, config));
}

/** At most `count` of the pairs, each from the kind and the game that have given the fewest so far. */
export function evenlyFrom(pairs: readonly Pair[], count: number): Pair[] {
  if (count >= pairs.length) return [...pairs];
  const left = pairs.map((pair) => ({ pair, alike: 0 }));
  return Array.from({ length: count }, () => {
    const next = left.reduce((a, b) => (b.alike < a.alike ? b : a));
    left.splice(left.indexOf(next), 1);
    for (const other of left) {
      const [kind, game] = [other.pair.kind === next.pair.kind, other.pair.game === next.pair.game];
      other.alike += Number(kind) + Number(game) + Number(kind && game);
    }
    return next.pair;
  });
}

export function isExpected(
  step: Step,
  { cast, view, expect }: Pick<Situation, "cast" | "view" | "expect">,
  verbs: VerbTable,
): boolean {
  const labels = labelsOf(step, verbs, cast, view);
  return expect.some(
    ({ verb, ...args }) =>
      verb === step.verb && Object.entries(args).every(([name, value]) => labels[name] === String(value)),
  );
}

function filesAt(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const names = readdirSync(path).filter((name) => name.endsWith(".json"));
  if (names.length === 0) throw new Misuse(`there is no .json file of cases in ${path}. Check the path.`);
  return names.sort().map((name) => join(path, name));
}

function pairsIn(file: string, config: Folder): Pair[] {
  const { pairs, note: _note, ...game } = checked(casesFile, readJson(file), file);
  shapes.checkRules(game.rules, game.verbs, file);
  const { law } = readSettings(config, "default", game);
  return pairs.map(({ kind, about, both, sides }, at) => {
    const source = `${file}: pairs[${at}]`;
    const read = (index: 0 | 1): Situation =>
      situationOf({ ...both, ...sides[index] }, law, `${source}.sides[${index}]`);
    const [one, other] = [read(0), read(1)];
    const shared = one.right.find(({ sentence }) => other.right.some((option) => option.sentence === sentence));
    if (shared) throw new Misuse(`${source}: "${shared.sentence}" is right on both sides. Expect it on only one.`);
    return { game, kind, about: about ?? `pairs[${at}]`, seed: at, sides: [one, other] };
  });
}

function situationOf(written: object, law: Law, source: string): Situation {
  const { name, persona, sees, facts, places, sets, memories, expect } = checked(side, written, source);
  const cast = [{ name, persona }, ...sees.map((seen) => ({ name: seen.name, persona: "" }))].map((one, at) => ({
    id: SELF + at,
    ...one,
  }));
  const twice = cast.find((one, at) => cast.findIndex((other) => other.name === one.name) !== at);
  if (twice) throw new Misuse(`${source}: two characters are called ${twice.name}. Rename one.`);
  const view = {
    sees: sees.map(({ note }, at) => ({ id: SELF + 1 + at, note })),
    facts,
    places: Object.fromEntries(places.map((place, at) => [place, { x: at + 1, y: 1 }])),
    sets,
  };
  checked(shapes.viewUnder(law.verbs), view, source);

  const options = optionsAfter([], { law, cast, view, self: SELF, mentions: JSON.stringify(expect) });
  const fitting = (acts: Act[]): Option[] =>
    options.filter(({ steps: [first] }) => isExpected(first as Step, { cast, view, expect: acts }, law.verbs));
  const missing = expect.find((one) => fitting([one]).length === 0);
  if (missing) throw new Misuse(`${source}: it expects ${JSON.stringify(missing)}, which is not among its options.`);
  const remembered = memories.map((one, at) => ({ ...one, id: at + 1, tick: 0, weight: MEMORY_WEIGHT, about: [] }));
  return { cast, view, memories: remembered, expect, options, right: fitting(expect) };
}
