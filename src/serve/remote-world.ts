import { Misuse } from "../base/errors.js";
import type { GameFile } from "../game/schemas.js";
import type { BodyId } from "../game/verbs.js";
import { bodiesOnRoutes } from "../game/view.js";
import type { World } from "../game/world.js";
import type { Game } from "../index.js";
import { freshnessBy, reachBy } from "./checks.js";
import type { Call, RemoteCharacter } from "./messages.js";

/** The latest of everything that the game has sent. This is the snapshot that is saved. */
export interface RemoteState {
  characters: RemoteCharacter[];
  /** The game's state as the text that it sent. Parsing it would round a 64-bit id, and turn 1.0 into 1. */
  stateJson: string;
  /** The hash of the last call, so that a repeat of it is recognized, even after a restart. */
  last?: string;
}

/** A game in another process, answering from what that game last sent. */
export interface RemoteWorld extends World {
  snapshot(): RemoteState;
  /** Applies a call, and then runs `cross`. If that throws, the call is rolled back. */
  after<Result>(call: Call, kept: Partial<Omit<RemoteState, "characters">>, cross: () => Result): Result;
}

/** Release 0.1.0 saved the game's state parsed. */
type Saved = Omit<RemoteState, "stateJson"> & { stateJson?: string; state?: unknown };

export function remoteGame(file: GameFile): Game<RemoteWorld> {
  const { game, verbs, rules, noun, wording } = file;
  return { game, verbs, rules, noun, wording, world: (saved) => remoteWorld(file, saved as Saved | undefined) };
}

function remoteWorld(file: GameFile, saved: Saved = { characters: [] }): RemoteWorld {
  if (!Array.isArray(saved.characters))
    throw new Misuse(`this world of "${file.game}" was not founded by serve. Pass another --data.`);
  const { state = null, stateJson = JSON.stringify(state), ...rest } = saved;
  let latest: RemoteState = { ...rest, stateJson };
  let byId = indexed(saved.characters);
  const sent = (id: BodyId): RemoteCharacter => byId.get(id) as RemoteCharacter;

  return {
    cast: () => latest.characters,
    view: (id) => sent(id).view,
    reach: (id, step) => reachBy({ cast: latest.characters, view: sent(id).view }, step, file.verbs),
    freshness: (id, step, asked) =>
      sent(id).stale || freshnessBy({ cast: latest.characters, view: sent(id).view }, step, asked, file),
    busy: (id) => sent(id).busy || undefined,
    earshot: (id) => sent(id).earshot ?? sent(id).view.sees.map((seen) => seen.id),
    snapshot: () => latest,
    after: (call, { last, stateJson = latest.stateJson }, cross) => {
      const before = { latest, byId };
      byId = changed(byId, call);
      latest = { characters: [...byId.values()], stateJson, last };
      try {
        return cross();
      } catch (error) {
        ({ latest, byId } = before);
        throw error;
      }
    },
  };
}

function indexed(characters: readonly RemoteCharacter[]): ReadonlyMap<BodyId, RemoteCharacter> {
  return new Map(characters.map((character) => [character.id, character]));
}

function changed(
  before: ReadonlyMap<BodyId, RemoteCharacter>,
  { characters = [], left = [] }: Call,
): ReadonlyMap<BodyId, RemoteCharacter> {
  const after = new Map(before);
  for (const id of left) {
    if (!after.delete(id)) throw new Misuse(`the boundary: left: ${id} is not in the cast.`);
  }
  for (const [at, change] of characters.entries()) {
    const known = after.get(change.id);
    const name = change.name ?? known?.name;
    if (name === undefined)
      throw new Misuse(`the boundary: characters[${at}]: ${change.id} is not in the cast, so it needs a name.`);
    const { goal, ...merged } = { persona: "", view: { sees: [] }, ...known, ...change, name };
    after.set(change.id, goal ? { ...merged, goal } : merged);
  }
  // Views are checked now, because a mistake found later, in the middle of the boundary, would end the run.
  for (const [at, { view = { sees: [] } }] of characters.entries()) {
    for (const [key, ids] of Object.entries({ sees: view.sees.map(({ id }) => id), routes: bodiesOnRoutes(view) })) {
      const stranger = ids.find((id) => !after.has(id) && !before.has(id));
      if (stranger) throw new Misuse(`the boundary: characters[${at}].view.${key}: ${stranger} is not in the cast.`);
    }
  }
  return after;
}
