/** The shapes of what a game hands over. Each is validated on the way in, so that a save never fails on bad input. */

import { z } from "zod";
import { Misuse } from "../base/errors.js";
import { choices } from "../base/validate.js";
import type { Rule, Wording } from "./game.js";
import type { Telling } from "./outside.js";
import { ENGLISH, placeholdersIn } from "./phrases.js";
import { isWalk, type VerbTable } from "./verbs.js";
import type { Character, View } from "./view.js";
import type { Happened } from "./world.js";

/** With the names round them, a player's words must fit in a memory. */
export const LONGEST_SAID = 400;
const LONGEST_PERSONA = 4000;
const LONGEST_GOAL = 300;
export const LONGEST_MEMORY = 500;

const word = z.string().regex(/^[a-z][a-z0-9_]{0,29}$/, "expected one lower-case word, such as pick_up");
export const id = z.int().min(1).max(1_000_000_000);
const cell = z.strictObject({ x: z.number(), y: z.number(), z: z.number().optional() });
const lineOrNothing = z
  .string()
  .regex(/^[^\p{Cc}\p{Cs}\p{Zl}\p{Zp}]*$/u, "expected one line, with no control characters");
export const line = (most: number): z.ZodString => lineOrNothing.min(1).max(most);

/** A name that a model writes in an answer: a character's, a place's, or a member's of a set. */
export const label = z
  .string()
  .trim()
  .normalize("NFC")
  .min(1)
  .max(40)
  .regex(
    /^[\p{L}\p{M}\p{N}\p{Join_Control}\p{Ps}\p{Pe} '’·・._-]*$/u,
    "expected a name of letters, digits, spaces, brackets and ' . _ -",
  );

/** A game's names are never trimmed or normalized for it, so each must be a valid label as it stands. */
const name = z.string().superRefine((text, context) => {
  const read = label.safeParse(text);
  if (read.data !== text)
    context.addIssue(
      read.error?.issues[0]?.message ?? "expected a name in Unicode's NFC form, with no space at either end",
    );
});

const distinct = <Item>(items: Item[], key: keyof Item): boolean =>
  new Set(items.map((item) => item[key])).size === items.length;

/** Counts a record's entries before it checks any, so that a huge one is refused at once. */
const few = <Shape extends z.ZodRecord>(record: Shape, what: string): z.ZodPreprocess<Shape> =>
  z.preprocess((input, { issues }) => {
    if (input instanceof Object && Object.keys(input).length > 100)
      issues.push({ code: "custom", message: `expected at most 100 ${what}`, input });
    return input;
  }, record);

const argument = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("cell") }),
  z.strictObject({ type: z.literal("body") }),
  z.strictObject({ type: z.literal("number"), offer: z.array(z.number()).min(1).max(20).optional() }),
  z.strictObject({ type: z.literal("choice"), of: word }),
]);

const verb = z
  .strictObject({
    name: word,
    args: z
      .record(
        word.refine(
          (key) => !["verb", "reason", "constructor"].includes(key),
          "expected a name other than verb or reason",
        ),
        argument,
      )
      .refine((args) => Object.keys(args).length <= 8, { error: "expected at most 8 arguments", abort: true }),
    span: z.int().min(1).max(1_000_000),
    does: line(200),
    sentence: line(200).optional(),
    moves: z.boolean().optional(),
    covers: z.number().positive().optional(),
    speaks: z.boolean().optional(),
  })
  .superRefine((row, context) => {
    const args = Object.keys(row.args);
    for (const key of ["does", "sentence"] as const) {
      for (const placed of placeholdersIn(row[key] ?? "")) {
        const message = `there is no argument "${placed}".${choices(placed, args)}`;
        if (!args.includes(placed)) context.addIssue({ code: "custom", path: [key], message });
      }
    }
  });

export const verbs = z
  .array(verb)
  .min(1)
  .max(50, { abort: true })
  .refine((all) => distinct(all, "name"), "expected each verb once")
  .refine((table) => {
    const typed = table.flatMap(({ args }) => Object.entries(args).map(([key, { type }]) => ({ key, type })));
    return typed.every((a) => typed.every((b) => a.key !== b.key || a.type === b.type));
  }, "expected arguments of the same name to have the same type") satisfies z.ZodType<VerbTable>;

export const rule = z
  .strictObject({
    name: z.string().min(1).max(200).describe("Quoted in the reason of each refusal."),
    verb: z.string().optional().describe("The rule binds only this verb. Without it, every verb."),
    not_self: z.boolean().optional().describe("A step may not name the character whose plan it is."),
    arg: z.string().optional().describe("The number argument that above and at_most bound."),
    above: z.number().optional().describe("The argument must be greater than this."),
    at_most: z.number().optional().describe("The argument may not be greater than this."),
    times: z.int().min(0).optional().describe("How many such steps one plan may hold."),
  })
  .refine(
    (one) => (one.arg === undefined) === ((one.above ?? one.at_most) === undefined),
    "expected arg together with above or at_most",
  )
  .refine(
    (one) => (one.not_self ?? one.arg ?? one.times) !== undefined,
    "expected one of not_self, arg or times",
  ) satisfies z.ZodType<Rule>;

/** Throws if a rule names an unknown verb or argument, since such a rule would silently never apply. */
export function checkRules(rules: readonly Rule[], verbs: VerbTable, source: string): void {
  for (const [index, { verb, arg }] of rules.entries()) {
    const names = verbs.map(({ name }) => name);
    if (verb !== undefined && !names.includes(verb)) {
      throw new Misuse(`${source}: rules[${index}].verb: there is no verb "${verb}".${choices(verb, names)}`);
    }
    const numbers = verbs
      .filter(({ name }) => name === (verb ?? name))
      .flatMap(({ args }) => Object.keys(args).filter((name) => args[name]?.type === "number"));
    if (arg !== undefined && !numbers.includes(arg)) {
      throw new Misuse(`${source}: rules[${index}].arg: there is no number argument "${arg}".${choices(arg, numbers)}`);
    }
  }
}

const phrases = z.strictObject(
  Object.fromEntries(
    Object.entries(ENGLISH).map(([key, english]) => {
      const known = placeholdersIn(english);
      const fits = (own: string): boolean => placeholdersIn(own).every((placed) => known.includes(placed));
      return [key, line(200).refine(fits, `expected only the placeholders of "${english}"`).optional()];
    }),
  ),
);

const cues = z.strictObject({ alone: line(200), near: line(200), away: line(200), reflection: line(200) });

export const game = z.object({
  game: line(60),
  verbs,
  rules: z.array(rule).max(200).default([]),
  noun: z.strictObject({ one: line(40), many: line(40) }).optional(),
  wording: z.object({ scene: phrases.optional() }).optional(),
});

/** The file of a game that is played over HTTP. */
export const gameFile = z.strictObject({
  ...game.shape,
  wording: z.strictObject({ scene: phrases.optional(), cues: cues.optional() }).optional() satisfies z.ZodType<
    Wording | undefined
  >,
  freshness: z.strictObject({ facts: z.array(line(40)).optional(), drift: z.number().min(0).optional() }).default({}),
});

export type GameFile = z.output<typeof gameFile>;

export const character = z.object({
  id,
  name,
  persona: z
    .string()
    .max(LONGEST_PERSONA)
    .regex(/^[^\0\p{Cs}]*$/u, "expected text with no NUL and no half of a surrogate pair"),
  goal: lineOrNothing.max(LONGEST_GOAL).optional(),
});

export const cast = z
  .array(character)
  .max(1000)
  .refine((all) => distinct(all, "id"), "expected each id once") satisfies z.ZodType<Character[]>;

const fact = z.union([line(200), z.number(), z.boolean()], "expected a line of text, a number or a boolean");

const view = z.strictObject({
  at: cell.optional(),
  sees: z
    .array(z.strictObject({ id, at: cell.optional(), distance: z.number().optional(), note: line(100).optional() }))
    .max(100),
  facts: few(z.record(line(40), fact), "facts").optional(),
  places: few(z.record(name, cell), "places").optional(),
  sets: z.record(word, z.array(name).max(100)).optional(),
  reach: z.record(word, z.record(word, z.array(z.union([id, name])).max(100))).optional(),
  routes: z
    .array(
      z.strictObject({
        to: z.union([id, name]),
        via: z
          .array(z.union([name, cell]))
          .min(1)
          .max(50),
      }),
    )
    .max(100)
    .optional(),
  withdrawn: z.array(word).max(50).optional(),
}) satisfies z.ZodType<View>;

/**
 * The schema of a view. It refuses an unknown set, verb or argument, since a misspelt one would silently have no
 * effect.
 */
export function viewUnder(table: VerbTable): typeof view {
  const args = new Map(table.map((row) => [row.name, Object.keys(row.args)]));
  const chosen = table.flatMap((row) => Object.values(row.args).flatMap((one) => ("of" in one ? one.of : [])));
  const [walksTo] = Object.values(table.find(isWalk)?.args ?? {});
  return view.superRefine(({ sets = {}, reach = {}, places = {}, routes = [], withdrawn = [] }, context) => {
    const known = (path: (string | number)[], key: string, among: string[], what: string): void => {
      if (among.includes(key)) return;
      context.addIssue({ code: "custom", path, message: `${what} "${key}".${choices(key, among)}` });
    };
    for (const set of Object.keys(sets)) known(["sets"], set, chosen, "no verb chooses from");
    for (const [name, reached] of Object.entries(reach)) {
      known(["reach"], name, [...args.keys()], "there is no verb");
      for (const arg of Object.keys(reached)) known(["reach", name], arg, args.get(name) ?? [], "there is no argument");
    }
    for (const name of withdrawn) known(["withdrawn"], name, [...args.keys()], "there is no verb");

    const stops = walksTo?.type === "choice" ? (sets[walksTo.of] ?? []) : Object.keys(places);
    for (const [at, { to, via }] of routes.entries()) {
      const mistake = (message: string): void => context.addIssue({ code: "custom", path: ["routes", at], message });
      if (!walksTo) mistake("no verb can walk it. Give one that takes just a cell or a choice `moves: true`.");
      if (typeof to === "string")
        known(["routes", at, "to"], to, [...Object.keys(places), ...Object.values(sets).flat()], "nothing is called");
      for (const stop of via) {
        if (typeof stop === "string") known(["routes", at, "via"], stop, stops, "the walk cannot go to");
        else if (walksTo?.type === "choice") mistake(`the walk takes one of the ${walksTo.of}, and not a cell.`);
      }
    }
  });
}

const weight = z.int().min(1).max(10);
const about = z.array(id).max(100);

const memory = z
  .strictObject({
    character: id,
    kind: z.enum(["saw", "did", "heard"]),
    text: line(LONGEST_MEMORY),
    weight,
    about: about.optional(),
    saidBy: id.optional(),
  })
  .refine(
    (one) => (one.kind === "heard") === (one.saidBy !== undefined),
    "expected saidBy on what is heard, and on nothing else",
  );

/** A text box leaves a line break or a space at the end, and a paste may hold several lines. */
const typed = (most: number): z.ZodPipe<z.ZodString, z.ZodString> =>
  z
    .string()
    .max(most)
    .overwrite((text) => text.replace(/\s+/g, " ").trim().normalize())
    .pipe(line(most));

export const telling = z.strictObject({
  character: id,
  text: typed(LONGEST_MEMORY),
  weight: weight.optional(),
  about: about.optional(),
}) satisfies z.ZodType<Telling>;

export const said = z
  .strictObject({ speaker: id, hearer: id, words: typed(LONGEST_SAID) })
  .refine(({ speaker, hearer }) => speaker !== hearer, "expected a hearer who is not the speaker");

export const happened = z.strictObject({
  tick: z.int().min(1).optional(),
  said: z.array(said).max(20).optional(),
  memories: z.array(memory).max(10_000).optional(),
  ended: z.array(z.strictObject({ character: id, how: z.enum(["done", "failed"]) })).optional(),
  interrupted: z.array(id).optional(),
  active: z.array(id).optional(),
}) satisfies z.ZodType<Happened>;
