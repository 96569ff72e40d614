import { closeOn, facing, towards, trade } from "./approach.js";
import { cellUnder, distance, dwellingOf, findBody, fullness, milligrams, roomIn, spotUnder } from "./bodies.js";
import type { Pastime } from "./config.js";
import { inSight } from "./eyes.js";
import { apart, cellOf, joined, obstacle, type Spot, spotOf } from "./ground.js";
import { ACT, type Intent, REST } from "./mailbox.js";
import { foodAt, nearestFood } from "./plants.js";
import { below, between, pick } from "./random.js";
import type { Body, Errand, Sim } from "./state.js";

/** In a fixed order, because a saved config does not keep the order of its keys. */
const PASTIMES: readonly Pastime[] = ["eat", "trade", "meet", "square", "home", "stroll"];
/** Ticks after which a meal or a trade is given up, and after which a gleaner looks for a plant again. */
const GIVE_UP = { eat: 600, trade: 100, glean: 100 };
/** A trade moves from this few parcels to this many. */
const PARCELS = { least: 8, most: 30 };
/** One trade in this many is a take, where the other has more. */
const BOLDNESS = 3;
/** How far from the middle of the square people stand. */
const SQUARE_RADIUS = 3;

const EAT: Intent = { act: ACT.eat, whom: 0, mg: 0 };

/** What a body does with an empty mailbox. It keeps to one errand at a time, so it does not dither. */
export function habit(sim: Sim, body: Body): Intent {
  const { tick } = sim.state;
  if (body.caller && body.caller.until < tick) body.caller = null;
  const caller = findBody(sim, body.caller?.id);
  if (caller && !body.hungry && body.act !== ACT.eat) return facing(caller);

  const feeding = body.errand?.kind === "eat" || body.errand?.kind === "glean";
  if (body.hungry && !feeding) body.errand = meal(sim, body) ?? errand(sim, "glean", 0, GIVE_UP.glean);
  body.errand ??= choose(sim, body);

  const intent = body.errand && body.errand.until > tick ? pursue(sim, body, body.errand) : undefined;
  if (intent === undefined) body.errand = null;
  return intent ?? REST;
}

/** The errand's next intent. Undefined once it is over. */
function pursue(sim: Sim, body: Body, { kind, to }: Errand): Intent | undefined {
  if (kind === "visit") return towards(sim, body, to) ?? REST;
  if (kind === "glean") return body.hungry ? EAT : undefined;
  if (kind === "eat") {
    const mouthful = milligrams(sim.config.body.mouthful);
    if (foodAt(sim, to) < mouthful || roomIn(sim, body) < mouthful) return undefined;
    return towards(sim, body, to) ?? EAT;
  }
  const other = findBody(sim, to) as Body;
  if (kind !== "meet") return trade(sim, body, other, kind);
  // The meeting ends if the other walks off, or this body would follow it across the map.
  if (body.act === ACT.face && other.act === ACT.walk) return undefined;
  return closeOn(sim, body, other) ?? facing(other);
}

/** Draws a pastime by its odds. If that one cannot be had now, the next tick draws again. */
function choose(sim: Sim, body: Body): Errand | null {
  const { odds } = sim.config.habit;
  const total = PASTIMES.reduce((sum, pastime) => sum + odds[pastime], 0);
  let draw = below(sim.state.dice, total);
  for (const pastime of PASTIMES) {
    draw -= odds[pastime];
    if (draw < 0) return begin(sim, body, pastime) ?? null;
  }
  return null;
}

function begin(sim: Sim, body: Body, pastime: Pastime): Errand | undefined {
  const { topUpBelow, tradePast, roam } = sim.config.habit;
  const { home, square } = dwellingOf(sim, body);
  switch (pastime) {
    case "eat":
      return fullness(sim, body) < topUpBelow ? meal(sim, body) : undefined;
    case "trade":
      return fullness(sim, body) > tradePast ? bargain(sim, body) : undefined;
    case "meet": {
      const other = company(sim, body);
      return other && errand(sim, "meet", other.id, stay(sim, distance(body, other)));
    }
    case "square":
      // In a large village, only those who live near it gather there.
      if (apart(cellOf(sim.ground, home), cellOf(sim.ground, square)) > 2 * roam) return undefined;
      return visit(sim, body, square, SQUARE_RADIUS);
    case "home":
      return visit(sim, body, home, 0);
    case "stroll":
      return visit(sim, body, home, roam);
  }
}

function meal(sim: Sim, body: Body): Errand | undefined {
  const food = nearestFood(sim, body);
  return food === undefined ? undefined : errand(sim, "eat", food, GIVE_UP.eat);
}

/** Evens two stores out a little. Neither is left below the mark at which trade begins. */
function bargain(sim: Sim, body: Body): Errand | undefined {
  const { config, state } = sim;
  const other = company(sim, body);
  if (other === undefined || (other.mg > body.mg && below(state.dice, BOLDNESS) > 0)) return undefined;
  const kept = Math.max(milligrams(config.body.capacity * config.habit.tradePast), (body.mg + other.mg) / 2);
  const parcel = milligrams(config.body.parcel);
  const parcels = Math.min(PARCELS.most, Math.floor((Math.max(body.mg, other.mg) - kept) / parcel));
  if (parcels < PARCELS.least) return undefined;
  body.owed = parcels * parcel;
  return errand(sim, body.mg > other.mg ? "hand" : "take", other.id, GIVE_UP.trade);
}

/** Somebody in sight who is standing still and can be walked to. */
function company(sim: Sim, body: Body): Body | undefined {
  const here = spotUnder(sim, body);
  const others = inSight(sim, body).filter(
    (other) => other.act !== ACT.walk && joined(sim.ground, here, spotUnder(sim, other)),
  );
  return others.length > 0 ? pick(sim.state.dice, others) : undefined;
}

/** A walk to some cell within `radius` of a spot, and a stay there. */
function visit(sim: Sim, body: Body, near: Spot, radius: number): Errand | undefined {
  const { ground, state } = sim;
  const { x, y } = cellOf(ground, near);
  const cell = { x: x + between(state.dice, -radius, radius), y: y + between(state.dice, -radius, radius) };
  if (obstacle(ground, cell) || !joined(ground, near, spotOf(ground, cell))) return undefined;
  return errand(sim, "visit", spotOf(ground, cell), stay(sim, apart(cellUnder(body), cell)));
}

/** The ticks to walk this many cells and linger. */
function stay(sim: Sim, cells: number): number {
  const { linger } = sim.config.habit;
  return Math.ceil(cells / sim.config.body.stride + linger / 2) + below(sim.state.dice, linger);
}

function errand(sim: Sim, kind: Errand["kind"], to: number, ticks: number): Errand {
  return { kind, to, until: sim.state.tick + ticks };
}
