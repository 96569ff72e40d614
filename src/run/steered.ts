import { toldApart } from "../game/names.js";
import type { BodyId } from "../game/verbs.js";
import type { Character } from "../game/view.js";
import type { World } from "../game/world.js";

/** Longer than a meal or an errand, after which a busy character would want a plan again. */
const TAKEN_OVER_TICKS = 1000;

/**
 * Tells those whom the model steers from those whom the game drives itself. The second have been busy ever since they
 * joined, as a player is, or for very long.
 */
export interface Steered {
  readonly cast: readonly Character[];
  /** Their names by id, with namesakes told apart. */
  names(): Map<BodyId, string>;
  /** The names of the others. */
  drivenByGame(): string[];
  /** Call it at each boundary. */
  update(tick: number): void;
}

/** `drivenBefore` has the names of those whom the game drove when the last run ended, and is undefined in a new world. */
export function watchSteered(world: World, fromTick: number, drivenBefore: readonly string[] | undefined): Steered {
  let everybody = world.cast();
  let cast = toldApart(everybody).filter(({ name }) => !drivenBefore?.includes(name));
  const freeAt = new Map(drivenBefore ? cast.map(({ id }) => [id, fromTick]) : []);
  const those = (areSteered: boolean): Character[] => {
    const steered = new Set(cast.map(({ id }) => id));
    return toldApart(everybody).filter(({ id }) => steered.has(id) === areSteered);
  };
  return {
    get cast() {
      return cast;
    },
    names: () => new Map(those(true).map(({ id, name }) => [id, name])),
    drivenByGame: () => those(false).map(({ name }) => name),
    update: (tick) => {
      everybody = world.cast();
      for (const { id } of everybody) if (!world.busy?.(id)) freeAt.set(id, tick);
      cast = everybody.filter(({ id }) => tick - (freeAt.get(id) ?? -Infinity) < TAKEN_OVER_TICKS);
    },
  };
}
