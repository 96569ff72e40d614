import { Misuse } from "../base/errors.js";
import { checked } from "../base/validate.js";
import * as shapes from "./schemas.js";
import { checkedSnapshot } from "./snapshot.js";
import type { BodyId, VerbTable } from "./verbs.js";
import { bodiesOnRoutes, type Character, type View } from "./view.js";
import type { Happened, World } from "./world.js";

const METHODS = ["cast", "view", "reach", "freshness"] as const;
/** A longer jump is more likely a time in milliseconds than a hitch, and no tick can be taken back. */
const MOST_TICKS_AT_ONCE = 10_000;

/**
 * Wraps a game's world, and validates and copies all that it returns. The game is never asked about somebody who has
 * left.
 */
export interface Guarded extends World {
  /**
   * Validates a boundary's argument and takes in the new cast. If it throws, nothing has changed, so the game can fix
   * the call and repeat it.
   */
  admit(happened: Happened, lastTick: number): Happened;
}

/** `roster` is everybody who had joined by the save that the world was made from. */
export function guard(world: World, roster: readonly Character[], verbs: VerbTable): Guarded {
  const missing = METHODS.find((method) => typeof world?.[method] !== "function");
  if (missing) throw new Misuse(`the game: its world has no ${missing}(). It needs ${METHODS.join(", ")}.`);
  checkedSnapshot(world.snapshot?.());

  const viewShape = shapes.viewUnder(verbs);
  const names = new Map<BodyId, string>(roster.map(({ id, name }) => [id, name]));
  let given: readonly Character[] = [];
  let present = new Set<BodyId>();

  // Games edit their lists in place, so the members are compared and not the array.
  const unchanged = (cast: readonly Character[]): boolean =>
    cast?.length === given.length &&
    given.every((was, at) => {
      const now = cast[at];
      return was.id === now?.id && was.name === now.name && was.persona === now.persona && was.goal === now.goal;
    });

  const castNow = (): readonly Character[] => {
    const now = world.cast();
    return unchanged(now) ? given : checked(shapes.cast, now, "the cast");
  };

  const take = (cast: readonly Character[]): void => {
    if (cast === given) return;
    for (const { id, name } of cast) names.set(id, name);
    given = cast;
    present = new Set(cast.map(({ id }) => id));
  };
  take(castNow());

  const mustBeKnown = (named: readonly BodyId[], cast: readonly Character[], source: string): void => {
    const stranger = named.find((id) => !names.has(id) && !cast.some((character) => character.id === id));
    if (stranger !== undefined) throw new Misuse(`${source}: ${stranger} has never been in the cast. Add it first.`);
  };

  const view = (id: BodyId): View => {
    const source = `the view of ${names.get(id)}`;
    const seen = checked(viewShape, world.view(id), source);
    mustBeKnown(
      seen.sees.map((body) => body.id),
      given,
      `${source}: sees`,
    );
    mustBeKnown(bodiesOnRoutes(seen), given, `${source}: routes`);
    const sees = seen.sees.filter((body) => present.has(body.id));
    const routes = seen.routes?.filter(({ to }) => typeof to === "string" || present.has(to));
    return { ...seen, sees, ...(routes && { routes }) };
  };

  return {
    cast: () => given,
    view,
    reach: (id, step) => objection(world.reach(id, step), "reach"),
    freshness: (id, step, asked) => objection(world.freshness(id, step, asked), "freshness"),
    busy: (id) => (present.has(id) ? objection(world.busy?.(id), "busy") : undefined),
    earshot:
      world.earshot && ((id) => world.earshot?.(id).filter((hearer) => hearer !== id && present.has(hearer)) ?? []),
    snapshot: () => checkedSnapshot(world.snapshot?.()),
    edit: (change) => {
      if (!world.edit) throw new Misuse("the game: its world has no edit(), which replays.editFor needs.");
      world.edit(change);
      take(castNow());
    },
    admit: (happened, lastTick) => {
      const admitted = checked(shapes.happened, happened, "the boundary");
      const cast = castNow();
      const { tick = lastTick + 1, said = [], memories = [], ended = [], interrupted = [] } = admitted;
      if (tick <= lastTick || tick > lastTick + MOST_TICKS_AT_ONCE)
        throw new Misuse(`the boundary: tick: expected one from ${lastTick + 1} to ${lastTick + MOST_TICKS_AT_ONCE}.`);
      mustBeKnown(
        said.flatMap(({ speaker, hearer }) => [speaker, hearer]),
        cast,
        "the boundary: said",
      );
      const remembered = memories.flatMap(({ character, about = [], saidBy = character }) => [
        character,
        saidBy,
        ...about,
      ]);
      mustBeKnown(remembered, cast, "the boundary: memories");
      mustBeKnown(
        ended.map(({ character }) => character),
        cast,
        "the boundary: ended",
      );
      mustBeKnown(interrupted, cast, "the boundary: interrupted");
      take(cast);
      return admitted;
    },
  };
}

/** These methods return a reason or nothing. A `true` or a promise would be read as a refusal, so it is an error. */
function objection(answer: unknown, method: string): string | undefined {
  if (!answer || typeof answer === "string") return (answer as string) || undefined;
  throw new Misuse(`the game: ${method}() gave ${answer}. Return a reason as a string, or undefined, and at once.`);
}
