import { type Closer, closingAfter } from "../base/closer.js";
import { Misuse } from "../base/errors.js";
import { suggestion } from "../base/validate.js";
import { placeFrom } from "../config/environment.js";
import { numbered, toldApart } from "../game/names.js";
import { openStore, type Store } from "../store/store.js";
import { type Member, readEverybody } from "../store/tables/cast.js";
import { readRun } from "../store/tables/run.js";
import { readWorld } from "../store/tables/world.js";
import type { Common } from "./flags.js";

const NAMES_LISTED = 5;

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

/** By name in any case, by a numbered name such as "Guard #7", by the name that the ledger has, or by id. */
export async function findVillager(store: Store, wanted: string): Promise<Member> {
  const cast = await readEverybody(store.sql);
  const plain = (name: string): string => name.trim().normalize().toLowerCase();
  const tests: ((member: Member) => boolean)[] = [
    ({ name }) => name === wanted,
    ({ name }) => plain(name) === plain(wanted),
    (member) => [numbered(member), member.ledger_name].map(plain).includes(plain(wanted)),
    ({ id }) => String(id) === wanted,
  ];
  const found = tests.map((test) => cast.filter(test)).find(({ length }) => length > 0) ?? [];
  if (found.length === 1) return found[0] as Member;

  const { noun } = (await readRun(store.sql, (await readWorld(store)).run)).settings;
  const firstOf = (names: string[]): string => names.slice(0, NAMES_LISTED).join(", ");
  if (found.length > 1)
    throw new Misuse(
      `${found.length} ${noun.many} are called "${wanted}". Give one of their ids: ${firstOf(found.map(({ id }) => String(id)))}.`,
    );
  const names = toldApart(cast).map(({ name }) => name);
  throw new Misuse(
    `there is no ${noun.one} "${wanted}".${suggestion(wanted, names) || ` The cast begins ${firstOf(names)}.`}`,
  );
}
