import { cellUnder, distance, FINE, face, findBody, milligrams, roomIn, spotUnder, stance } from "./bodies.js";
import { inLine } from "./eyes.js";
import { apart, cellOf, type Spot } from "./ground.js";
import { ACT, type Intent } from "./mailbox.js";
import { canStep } from "./paths.js";
import { harvest } from "./plants.js";
import type { Body, Sim } from "./state.js";
import { note } from "./witness.js";

/**
 * Carries out an intent if the world allows it, whether it came from a plan or from the habit. If not, the body rests.
 */
export function perform(sim: Sim, body: Body, intent: Intent): void {
  if (intent.act !== body.act || intent.whom !== body.whom) body.effort = 0;
  const allowed = attempt(sim, body, intent);
  body.act = allowed ? intent.act : ACT.rest;
  body.whom = allowed ? intent.whom : 0;
  if (body.act !== ACT.walk && body.route.length > 0) body.route = [];
}

/** Whether a parcel can pass between two bodies as they stand. */
export function atArmsLength(sim: Sim, a: Body, b: Body): boolean {
  return distance(a, b) <= sim.config.distances.arm && inLine(sim.ground, a, b);
}

function attempt(sim: Sim, body: Body, { act, whom, mg }: Intent): boolean {
  if (act === ACT.rest) return true;
  if (act === ACT.walk) return walk(sim, body, whom);
  if (act === ACT.eat) return eat(sim, body);

  const other = findBody(sim, whom);
  if (other === undefined || other === body) return false;
  face(body, other);
  if (act === ACT.face) return true;
  return act === ACT.say ? say(sim, body, other) : pass(sim, body, other, act, mg);
}

function walk(sim: Sim, body: Body, next: Spot): boolean {
  const from = cellUnder(body);
  const to = cellOf(sim.ground, next);
  if (!canStep(sim.ground, from.x, from.y, to.x - from.x, to.y - from.y)) return false;
  note(sim, body, ACT.walk, spotUnder(sim, body), 0);

  const point = stance(body.id, to);
  const share = Math.min(1, (sim.config.body.stride * FINE) / apart(body, point));
  face(body, point);
  body.x += Math.round((point.x - body.x) * share);
  body.y += Math.round((point.y - body.y) * share);
  if (body.x === point.x && body.y === point.y) body.route.pop();
  return true;
}

function eat(sim: Sim, body: Body): boolean {
  const spot = spotUnder(sim, body);
  const eaten = harvest(sim, spot, Math.min(milligrams(sim.config.body.mouthful), roomIn(sim, body)));
  if (eaten === 0) return false;
  body.mg += eaten;
  note(sim, body, ACT.eat, spot, eaten);
  return true;
}

function say(sim: Sim, body: Body, other: Body): boolean {
  if (distance(body, other) > sim.config.distances.earshot) return false;
  note(sim, body, ACT.say, other.id, 0);
  return true;
}

/** One tick's work on a parcel. The last one is light, so that no more moves than was asked for. */
function pass(sim: Sim, body: Body, other: Body, act: typeof ACT.hand | typeof ACT.take, asked: number): boolean {
  if (!atArmsLength(sim, body, other)) return false;
  const [giver, taker] = act === ACT.hand ? [body, other] : [other, body];
  const parcel = Math.min(asked, milligrams(sim.config.body.parcel));
  const moved = Math.min(parcel, giver.mg, roomIn(sim, taker));
  if (moved > 0 && ++body.effort < sim.config.body.parcelTicks) return true;

  body.effort = 0;
  // A short parcel means that the giver is empty or the taker full. Stop there, or tiny amounts would keep passing as
  // the taker burns food.
  body.owed = moved < parcel ? 0 : body.owed - moved;
  if (moved <= 0) return false;
  giver.mg -= moved;
  taker.mg += moved;
  note(sim, body, act, other.id, moved);
  return true;
}
