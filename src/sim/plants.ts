import { milligrams, spotUnder } from "./bodies.js";
import type { Spot } from "./ground.js";
import type { Body, Sim } from "./state.js";

/** Plants grow in spurts this many ticks apart, each in its own turn. */
const SPURT = 20;
/** A plant is worth the walk from this share of its capacity. */
const RIPE = 0.4;
/** The spots searched for food: about 30 steps each way on open ground. */
const FORAGE = 2000;

export function grow(sim: Sim): void {
  const { state, config } = sim;
  const capacity = milligrams(config.plant.capacity);
  const spurt = milligrams(config.plant.growth * SPURT);
  for (let plant = state.tick % SPURT; plant < state.plants.length; plant += SPURT) {
    const held = state.plants[plant] as number;
    const grown = Math.min(spurt, capacity - held, state.soil);
    state.plants[plant] = held + grown;
    state.soil -= grown;
  }
}

/** The milligrams on the plant at this spot. 0 if there is none. */
export function foodAt(sim: Sim, spot: Spot): number {
  const plant = sim.ground.plantAt.get(spot);
  return plant === undefined ? 0 : (sim.state.plants[plant] as number);
}

export function nearestFood(sim: Sim, body: Body): Spot | undefined {
  const ripe = milligrams(sim.config.plant.capacity) * RIPE;
  return sim.paths.nearest(spotUnder(sim, body), (spot) => foodAt(sim, spot) >= ripe, FORAGE);
}

/**
 * Takes up to `wanted` milligrams from a spot, and says how many. With no plant to eat, they are gleaned from the soil.
 */
export function harvest(sim: Sim, spot: Spot, wanted: number): number {
  const { state, config } = sim;
  const plant = sim.ground.plantAt.get(spot);
  const food = foodAt(sim, spot);
  if (plant !== undefined && food >= wanted) {
    state.plants[plant] = food - wanted;
    return wanted;
  }
  const gleaned = Math.min(wanted, milligrams(config.body.gleaning), state.soil);
  state.soil -= gleaned;
  return gleaned;
}
