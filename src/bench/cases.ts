// A file of cases: pairs of situations in one game, each with the first acts that it calls for.
import { z } from "zod";
import { Misuse } from "../base/errors.js";
import { checked } from "../base/validate.js";
import { readJson } from "../config/files.js";
import type { Rule } from "../game/game.js";
import * as shapes from "../game/schemas.js";
import type { VerbTable } from "../game/verbs.js";
import type { Character, View } from "../game/view.js";
import type { Memory } from "../mind/recall.js";

const act = z.object({ verb: z.string() }).catchall(z.union([z.string(), z.number()]));

const situation = z.strictObject({
  name: shapes.label,
  persona: shapes.character.shape.persona.default(""),
  sees: z
    .array(z.strictObject({ name: shapes.label, note: shapes.line(100).optional() }))
    .max(100)
    .default([]),
  facts: z.record(z.string(), z.string()).default({}),
  places: z.array(shapes.label).max(100).default([]),
  sets: z.record(z.string(), z.array(shapes.label)).default({}),
  memories: z.array(shapes.line(500)).max(100).default([]),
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
        about: shapes.line(200).default(""),
        both: keys.default({}),
        sides: z.tuple([keys, keys]),
      }),
    )
    .min(1)
    .max(1000),
});

/** An act that is right. An argument that it leaves out may be anything. */
export type Act = z.output<typeof act>;

/** What one character, who is always body 1, is shown. */
export interface Situation {
  cast: Character[];
  view: View;
  memories: Memory[];
  expect: Act[];
}

export interface Pair {
  kind: string;
  about: string;
  sides: Situation[];
}

export interface Cases {
  file: string;
  game: string;
  verbs: VerbTable;
  rules: Rule[];
  pairs: Pair[];
}

export function readCases(file: string): Cases {
  const { game, verbs, rules, pairs } = checked(casesFile, readJson(file), file);
  shapes.checkRules(rules, verbs, file);
  const sideOf = (written: object, source: string): Situation => {
    const side = situationOf(checked(situation, written, source));
    checked(shapes.viewUnder(verbs), side.view, source);
    const names = side.cast.map(({ name }) => name);
    const twice = names.find((name, at) => names.indexOf(name) !== at);
    if (twice) throw new Misuse(`${source}: two characters are called ${twice}. Rename one.`);
    return side;
  };
  return {
    ...{ file, game, verbs, rules },
    pairs: pairs.map(({ kind, about, both, sides }, at) => ({
      kind,
      about,
      sides: sides.map((side, index) => sideOf({ ...both, ...side }, `${file}: pairs[${at}].sides[${index}]`)),
    })),
  };
}

function situationOf({
  name,
  persona,
  sees,
  facts,
  places,
  sets,
  memories,
  expect,
}: z.output<typeof situation>): Situation {
  const others = sees.map((seen, at) => ({ ...seen, id: at + 2 }));
  return {
    cast: [{ id: 1, name, persona }, ...others.map((other) => ({ id: other.id, name: other.name, persona: "" }))],
    view: {
      sees: others.map(({ id, note }) => ({ id, note })),
      facts,
      places: Object.fromEntries(places.map((place, at) => [place, { x: at + 1, y: 1 }])),
      sets,
    },
    memories: memories.map((text, at) => ({ id: at + 1, tick: 0, kind: "saw", text, weight: 5, about: [] })),
    expect,
  };
}
