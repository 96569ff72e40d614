import { z } from "zod";
import { character, label } from "../game/schemas.js";
import { type CastMember, type Importance, MOST_VILLAGERS, type VillageConfig } from "./config.js";

function amount(least: number, most: number, help: string): z.ZodNumber {
  return z.number().min(least).max(most).describe(help);
}

function whole(least: number, most: number, help: string): z.ZodNumber {
  return z.number().int().min(least).max(most).describe(help);
}

const ground = z.strictObject({
  cellsEach: whole(12, 200, "Cells of seeded ground for each villager."),
  plantsEach: amount(0, 20, "Plants on seeded ground for each villager."),
  water: amount(0, 0.3, "Share of seeded ground that is pond."),
  rock: amount(0, 0.1, "Share of seeded ground that is rock, which blocks walking and sight."),
  hamlet: whole(1, 50, "Seeded homes in one cluster."),
});

const plant = z.strictObject({
  capacity: amount(15, 10_000, "Grams on a full plant."),
  growth: amount(0, 10, "Grams that a plant regrows in a tick."),
});

const body = z
  .strictObject({
    capacity: amount(20, 10_000, "Grams in a full body."),
    burn: amount(0, 1, "Grams that living burns in a tick."),
    stride: amount(0.05, 1, "Cells walked in a tick."),
    mouthful: amount(0.01, 5, "Grams eaten from a plant in a tick."),
    gleaning: amount(0, 5, "Grams that a hungry body with no plant to go to finds in a tick. 0 allows famine."),
    parcel: amount(0.1, 50, "Grams in a parcel of a hand or take."),
    parcelTicks: whole(1, 10, "Ticks that one parcel takes."),
  })
  .refine(({ mouthful, burn }) => mouthful > burn, {
    path: ["mouthful"],
    error: "must be more than burn, or no meal would end hunger",
  });

const eyes = z.strictObject({
  range: amount(1, 32, "Cells that a villager can see."),
  field: amount(10, 360, "Field of view, in degrees."),
  most: whole(1, 32, "Most bodies seen at once. The nearest are kept."),
});

const odds = z.strictObject({
  eat: whole(0, 100, "Top up at a plant."),
  trade: whole(0, 100, "Even out stores with somebody in sight."),
  meet: whole(0, 100, "Go and stand with somebody in sight."),
  square: whole(0, 100, "Go to the square."),
  home: whole(0, 100, "Go home."),
  stroll: whole(0, 100, "Walk to somewhere near home."),
});

const habit = z
  .strictObject({
    feedBelow: amount(0, 0.7, "Fullness below which a villager is hungry, feeds and is not asked for plans."),
    fedAt: amount(0.01, 0.75, "Fullness at which hunger ends."),
    tradePast: amount(0, 1, "Fullness past which the habit trades."),
    topUpBelow: amount(0, 1, "Fullness below which the habit may eat without being hungry."),
    roam: whole(1, 64, "Cells from home that a stroll may lead."),
    linger: whole(2, 10_000, "Ticks that a villager stays where it went, on average."),
    odds: odds.describe("How often the habit picks each pastime, against the others."),
  })
  .refine(({ feedBelow, fedAt }) => fedAt > feedBelow, { path: ["fedAt"], error: "must be more than feedBelow" });

const witness = z.strictObject({
  pause: whole(0, 1000, "Longest pause, in ticks, within one remembered run of an act."),
  longest: whole(1, 10_000, "Most ticks in one remembered run."),
  shortestWalk: amount(1, 64, "Fewest cells from start to end of a walk that is remembered."),
  notice: amount(0, 32, "Cells within which a body coming into sight is remembered."),
  forget: whole(10, 100_000, "Ticks that a body must be out of sight before seeing it is remembered again."),
});

const distances = z.strictObject({
  arm: amount(1, 8, "Cells across which a parcel can pass."),
  reach: amount(1, 32, "Reach refuses a hand or take to a body more cells away than this."),
  drift: amount(0, 512, "Freshness refuses a step whose body is more cells than this from where it was shown."),
  earshot: amount(1, 64, "Cells within which a villager is heard."),
});

export const villageFile = z.strictObject({
  seed: whole(0, 0xffff_ffff, "Decides the ground, the homes and every choice that the habit makes."),
  villagers: whole(1, MOST_VILLAGERS, "How many live here: the first of cast.json, then seeded ones.")
    .nullable()
    .describe("Null means everybody in cast.json."),
  ground: ground.describe("Seeded ground. With a map.txt, only hamlet is used."),
  plant: plant.describe("What there is to eat."),
  body: body.describe("What a body holds, burns and does in a tick."),
  eyes: eyes.describe("What a villager sees."),
  habit: habit.describe("What drives a villager with no plan. Fullness is a share of body.capacity."),
  witness: witness.describe("What becomes a memory. Each distinct line costs an embedding."),
  distances: distances.describe("How near is near enough."),
}) satisfies z.ZodType<Omit<VillageConfig, "villagers" | "cast" | "importance" | "map">>;

const member = z.strictObject({
  name: label.describe("What prompts and memories call the villager. Short names cost fewer tokens."),
  persona: character.shape.persona
    .trim()
    .min(1)
    .describe(
      "Who the villager is, in words that name them and suggest what they tend to do. Short ones are read sooner.",
    ),
  goal: character.shape.goal.describe("What the villager is trying to bring about. Every plan and line sees it."),
  home: z
    .strictObject({ x: whole(0, 1023, "Column, from 0 at the left."), y: whole(0, 1023, "Row, from 0 at the top.") })
    .optional()
    .describe("Where the villager lives. Without it, the map's next H, or a seeded cell."),
});

export const castFile = z.strictObject({
  cast: z
    .array(member)
    .min(1)
    .max(MOST_VILLAGERS, { abort: true })
    .describe("The villagers. A stored village takes in a new one, and a new name, persona or goal."),
}) satisfies z.ZodType<{ cast: CastMember[] }>;

export const importanceFile = z.strictObject({
  base: z
    .strictObject({
      sight: whole(0, 10, "Somebody came into sight."),
      walk: whole(0, 10, "A walk."),
      eat: whole(0, 10, "A meal."),
      hand: whole(0, 10, "Parcels were handed over."),
      take: whole(0, 10, "Parcels were taken."),
      say: whole(0, 10, "Somebody spoke."),
    })
    .describe("The weight that a memory starts from, by act. The sum is held between 1 and 10."),
  size: z
    .strictObject({
      every: whole(1, 1000, "Parcels or mouthfuls that earn one point."),
      most: whole(0, 10, "Most points for size."),
    })
    .describe("What a long run adds."),
  first: whole(0, 10, "Added to a villager's first memory of each sort."),
  named: whole(0, 10, "Added when the line names its owner, because the thing was done to them."),
}) satisfies z.ZodType<Importance>;
