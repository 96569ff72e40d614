import { checked } from "../config/explain.js";
import * as shapes from "../config/game.js";
import { Misuse } from "../fault.js";
import type { BodyId } from "../law/verbs.js";
import type { Character } from "../law/view.js";
import type { Happened, World } from "../law/world.js";

/** A game's world, with all that it hands over checked and copied. */
export interface Guarded extends World {
  /** Throws before anything has changed, so that the game may mend its call and make it again. */
  admit(happened: Happened): Happened;
}

/** `roster` is everybody that the stored world has known. The ledger goes by name, so names and ids stay paired. */
export function guard(world: World, roster: readonly Character[]): Guarded {
  const names = new Map<BodyId, string>(roster.map(({ id, name }) => [id, name]));
  const ids = new Map<string, BodyId>(roster.map(({ id, name }) => [name, id]));
  let given: readonly Character[] = [];

  // Games edit their lists in place, so the members are compared and not the array.
  const unchanged = (cast: readonly Character[]): boolean =>
    cast.length === given.length &&
    cast.every(
      ({ id, name, persona }, at) => id === given[at]?.id && name === given[at].name && persona === given[at].persona,
    );

  const noteCast = (): void => {
    const now = world.cast();
    if (unchanged(now)) return;
    const cast = checked(shapes.cast, now, "the cast");
    for (const { id, name } of cast) {
      const [oldName, oldId] = [names.get(id) ?? name, ids.get(name) ?? id];
      if (oldName !== name) throw new Misuse(`the cast: ${id} is ${oldName} in this world. Give ${name} a new id.`);
      if (oldId !== id) throw new Misuse(`the cast: ${name} is ${oldId} in this world. Give ${id} a new name.`);
    }
    for (const { id, name } of cast) {
      names.set(id, name);
      ids.set(name, id);
    }
    given = cast;
  };
  noteCast();

  return {
    cast: () => given,
    view: (id) => checked(shapes.view, world.view(id), `the view of ${names.get(id)}`),
    reach: (id, step) => world.reach(id, step) || undefined,
    freshness: (id, step, asked) => world.freshness(id, step, asked) || undefined,
    busy: (id) => world.busy?.(id) || undefined,
    earshot:
      world.earshot && ((id) => world.earshot?.(id).filter((hearer) => hearer !== id && names.has(hearer)) ?? []),
    snapshot: () => world.snapshot?.(),
    admit: (happened) => {
      const admitted = checked(shapes.happened, happened, "the boundary");
      noteCast();
      const stranger = admitted.memories?.find(({ character }) => !names.has(character));
      if (stranger)
        throw new Misuse(`the boundary: a memory belongs to ${stranger.character}, who has never been in the cast.`);
      return admitted;
    },
  };
}
