import { type Closer, closingAfter } from "../base/closer.js";
import { Misuse } from "../base/errors.js";
import { suggestion } from "../base/validate.js";
import { placeFrom } from "../config/environment.js";
import type { Character } from "../game/view.js";
import { openStore, type Store } from "../store/store.js";
import { readCast } from "../store/tables/cast.js";
import { readRun } from "../store/tables/run.js";
import { readWorld } from "../store/tables/world.js";
import type { Common } from "./flags.js";

/** Opens a stored world for one command, whether or not it is running. */
export function visit<Result>(
  { data }: Common,
  work: (store: Store, closer: Closer) => Promise<Result>,
): Promise<Result> {
  return closingAfter(async (closer) => {
    const store = closer.adopt(await openStore(placeFrom(data, process.env), "visit"));
    await readWorld(store);
    return work(store, closer);
  });
}

export async function findVillager(store: Store, wanted: string): Promise<Character> {
  const cast = await readCast(store.sql);
  const plain = (name: string): string => name.trim().normalize().toLowerCase();
  const found =
    cast.find(({ name }) => name === wanted) ??
    cast.find(({ name }) => plain(name) === plain(wanted)) ??
    cast.find(({ id }) => String(id) === wanted);
  if (found) return found;
  const names = cast.map(({ name }) => name);
  const { noun } = (await readRun(store.sql, (await readWorld(store)).run)).settings;
  throw new Misuse(
    `there is no ${noun.one} "${wanted}".${suggestion(wanted, names) || ` The cast begins ${names.slice(0, 5).join(", ")}.`}`,
  );
}
