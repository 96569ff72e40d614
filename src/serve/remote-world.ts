import { Misuse } from "../base/errors.js";
import type { GameFile } from "../game/schemas.js";
import type { BodyId } from "../game/verbs.js";
import type { World } from "../game/world.js";
import type { Game } from "../index.js";
import { freshnessBy, reachBy } from "./checks.js";
import type { Call, Told } from "./messages.js";

/** All that the game has said of itself. It is what is saved. */
export interface Mirror {
  characters: Told[];
  state: unknown;
  /** The hash of the last call, by which a repeat is known even after a restart. */
  last?: string;
}

/** A game in another process, answering from what that game last sent. */
export interface RemoteWorld extends World {
  snapshot(): Mirror;
  /** Takes in a call for `cross`, and takes it back if that throws. */
  after<Result>(call: Call, hash: string, cross: () => Result): Result;
}

export function remoteGame(file: GameFile): Game<RemoteWorld> {
  const { game, verbs, rules, noun } = file;
  return { game, verbs, rules, noun, world: (saved) => remoteWorld(file, saved as Mirror | undefined) };
}

function remoteWorld(file: GameFile, saved: Mirror = { characters: [], state: null }): RemoteWorld {
  if (!Array.isArray(saved.characters))
    throw new Misuse(`this world of "${file.game}" was not founded by serve. Pass another --data.`);
  let mirror = saved;
  let byId = indexed(saved.characters);
  const told = (id: BodyId): Told => byId.get(id) as Told;

  return {
    cast: () => mirror.characters,
    view: (id) => told(id).view,
    reach: (id, step) => reachBy({ cast: mirror.characters, view: told(id).view }, step, file.verbs),
    freshness: (id, step, asked) =>
      told(id).stale ?? freshnessBy({ cast: mirror.characters, view: told(id).view }, step, asked, file),
    busy: (id) => told(id).busy ?? undefined,
    earshot: (id) => told(id).earshot ?? told(id).view.sees.map((seen) => seen.id),
    snapshot: () => mirror,
    after: (call, last, cross) => {
      const before = { mirror, byId };
      byId = changed(byId, call);
      mirror = { characters: [...byId.values()], state: call.state === undefined ? mirror.state : call.state, last };
      try {
        return cross();
      } catch (error) {
        ({ mirror, byId } = before);
        throw error;
      }
    },
  };
}

function indexed(characters: readonly Told[]): ReadonlyMap<BodyId, Told> {
  return new Map(characters.map((character) => [character.id, character]));
}

function changed(before: ReadonlyMap<BodyId, Told>, { characters = [], left = [] }: Call): ReadonlyMap<BodyId, Told> {
  const after = new Map(before);
  for (const id of left) {
    if (!after.delete(id)) throw new Misuse(`the boundary: left: ${id} is not in the cast.`);
  }
  for (const [at, change] of characters.entries()) {
    const known = after.get(change.id);
    const name = change.name ?? known?.name;
    if (name === undefined)
      throw new Misuse(`the boundary: characters[${at}]: ${change.id} is not in the cast, so it needs a name.`);
    after.set(change.id, { persona: "", view: { sees: [] }, ...known, ...change, name });
  }
  // The planner reads a view in mid-boundary, where a mistake would end the run.
  for (const [at, { view }] of characters.entries()) {
    const stranger = view?.sees.find(({ id }) => !after.has(id) && !before.has(id));
    if (stranger) throw new Misuse(`the boundary: characters[${at}].view.sees: ${stranger.id} is not in the cast.`);
  }
  return after;
}
