import type { Edit } from "../game/outside.js";
import type { BodyId } from "../game/verbs.js";
import type { Happened, Order, World } from "../game/world.js";
import { perform } from "./acts.js";
import { burn, findBody, milligrams, newBody } from "./bodies.js";
import { castOf } from "./cast.js";
import { type CastMember, type VillageConfig, VillageError } from "./config.js";
import { openCrowd } from "./crowd.js";
import { applyEdit, editFor, withEdit } from "./edits.js";
import { type Ground, survey } from "./ground.js";
import { habit } from "./habit.js";
import { type Dwelling, settle } from "./homes.js";
import { growLandscape } from "./landscape.js";
import { ACT, type Intent, type Mailbox, openMailbox } from "./mailbox.js";
import { readMap } from "./map.js";
import { openPaths } from "./paths.js";
import { grow } from "./plants.js";
import { between, rngFor } from "./random.js";
import { freshness, reach } from "./reach.js";
import { type Scene, sceneOf, type Terrain, terrainOf } from "./scene.js";
import type { Body, CastEdit, Sim, VillageState } from "./state.js";
import { steer } from "./steering.js";
import { viewOf } from "./view.js";
import { witness } from "./witness.js";

export type { Figure, Scene, Terrain } from "./scene.js";

/**
 * Raise it with any change after which the same config and orders give a different result. Older runs then no longer
 * replay.
 */
export const RULES_VERSION = 1;

/** Only `tick` and `edit` change anything. */
export interface Village extends Required<World> {
  tick(orders: readonly Order[]): Happened;
  editFor(entries: readonly CastMember[]): Edit | undefined;
  terrain(): Terrain;
  scene(): Scene;
}

/** Founds a village, or resumes one from a snapshot that was taken under the same config. */
export function openVillage(config: VillageConfig, snapshot?: unknown): Village {
  const sim = assemble(config, snapshot);
  const mailbox = openMailbox();
  const body = (id: BodyId): Body => {
    const found = findBody(sim, id);
    if (found === undefined) throw new RangeError(`the village has no body ${id}`);
    return found;
  };
  return {
    tick: (orders) => tick(sim, mailbox, orders),
    cast: () => sim.cast,
    view: (id) => viewOf(sim, body(id)),
    reach: (id, step) => reach(sim, body(id), step),
    freshness: (id, step, asked) => freshness(sim, body(id), step, asked),
    busy: (id) => (body(id).hungry ? "feeding" : undefined),
    earshot: (id) =>
      sim.crowd
        .around(body(id), config.distances.earshot)
        .map((other) => other.id)
        .sort((a, b) => a - b),
    snapshot: () => copy(sim.state),
    editFor: (entries) => editFor(sim, entries),
    edit: (change) => applyEdit(sim, change as CastEdit),
    terrain: () => terrainOf(sim),
    scene: () => sceneOf(sim),
  };
}

function tick(sim: Sim, mailbox: Mailbox, orders: readonly Order[]): Happened {
  const { state } = sim;
  const now = ++state.tick;

  const steered: Body[] = [];
  const ended: BodyId[] = [];
  for (const order of orders) {
    const body = findBody(sim, order.character);
    if (body?.hungry) ended.push(body.id);
    if (body === undefined || body.hungry) continue;
    mailbox.post(body.id, steer(sim, body, order), now);
    steered.push(body);
  }

  // All decide before any acts, so that all decide on the same world.
  const intents = state.bodies.map((body) => mailbox.collect(body.id, now) ?? habit(sim, body));
  for (const body of state.bodies) perform(sim, body, intents[body.id - 1] as Intent);
  for (const body of state.bodies) burn(sim, body);
  grow(sim);
  sim.crowd.refile();

  // A step that hunger cuts short is reported as done. The next step then falls due and freshness refuses it, which
  // puts the reason in the ledger.
  for (const body of steered) if (body.hungry) ended.push(body.id);
  return {
    memories: witness(sim),
    ended: ended.map((character) => ({ character, how: "done" })),
    active: steered.filter(({ act }) => act !== ACT.rest && act !== ACT.face).map(({ id }) => id),
  };
}

function assemble(config: VillageConfig, snapshot: unknown): Sim {
  const members = castOf(config);
  const ground = survey(config.map === null ? growLandscape(config) : readMap(config.map));
  const dwellings = settle(config, ground, members);
  const state = snapshot === undefined ? found(config, ground, dwellings) : resume(config, ground, snapshot);
  const cast = members.map(({ home: _home, ...character }, index) => ({ id: index + 1, ...character }));
  const crowd = openCrowd(ground, state.bodies);
  return { config, ground, paths: openPaths(ground), ...withEdit(cast, dwellings, state.edit), crowd, state };
}

function found(config: VillageConfig, ground: Ground, dwellings: readonly Dwelling[]): VillageState {
  const dice = rngFor(config.seed, "life");
  const fullPlant = milligrams(config.plant.capacity);
  const plants = ground.plants.map(() => between(dice, Math.floor(fullPlant / 2), fullPlant));
  const bodies = dwellings.map(({ home }, index) => newBody(config, ground, dice, index + 1, home));
  // The world holds just enough to fill every plant and body, and the soil has what they lack.
  const all = plants.length * fullPlant + bodies.length * milligrams(config.body.capacity);
  const soil = [...plants, ...bodies.map((body) => body.mg)].reduce((left, mg) => left - mg, all);
  return { tick: 0, dice, soil, plants, bodies };
}

function resume(config: VillageConfig, ground: Ground, snapshot: unknown): VillageState {
  const state = copy(snapshot) as Partial<VillageState> | null;
  const villagers = config.villagers + (state?.edit?.dwellings.length ?? 0);
  if (state?.bodies?.length !== villagers || state.plants?.length !== ground.plants.length) {
    throw new VillageError(
      "village.json: the saved world has another cast or other ground; restore its settings, or found a new world",
    );
  }
  return state as VillageState;
}

function copy(json: unknown): unknown {
  return JSON.parse(JSON.stringify(json));
}
