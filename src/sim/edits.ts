// Keeps a stored village in step with cast.json. Its founding never changes, and the difference is part of its state.
import type { Edit } from "../game/outside.js";
import { type BodyId, written } from "../game/verbs.js";
import type { Character } from "../game/view.js";
import { milligrams, newBody } from "./bodies.js";
import { type CastMember, MOST_VILLAGERS, VillageError } from "./config.js";
import { openCrowd } from "./crowd.js";
import { cellOf } from "./ground.js";
import { type Dwelling, lodge } from "./homes.js";
import type { CastEdit, Sim } from "./state.js";

const NAMES_IN_SUMMARY = 5;

/** What it takes for the village to match these entries of cast.json. Undefined if it does already. */
export function editFor(sim: Sim, entries: readonly CastMember[]): Edit | undefined {
  const { config, ground, cast } = sim;
  const listed = cast.slice(0, Math.min(config.villagers, config.cast.length)).map(({ id }) => id);
  const before = sim.state.edit ?? { order: listed, characters: {}, dwellings: [] };
  const change: CastEdit = { order: [], characters: { ...before.characters }, dwellings: [...before.dwellings] };
  const dwellings = [...sim.dwellings];
  const news: string[] = [];

  for (const [entry, was] of identified(sim, before.order, entries)) {
    const { home, ...described } = entry;
    const id = was?.id ?? dwellings.length + 1;
    if (!was) {
      if (id > MOST_VILLAGERS) throw new VillageError(`cast.json: a village holds ${MOST_VILLAGERS} at most`);
      const dwelling = lodge(config, ground, dwellings, entry);
      dwellings.push(dwelling);
      change.dwellings.push(dwelling);
    }
    const livesAt = written(cellOf(ground, (dwellings[id - 1] as Dwelling).home));
    if (home && written(home) !== livesAt)
      throw new VillageError(`cast.json: ${entry.name} lives at ${livesAt}, and a home cannot move; put it back`);
    change.order.push(id);
    const difference = differenceBetween(was, entry);
    if (!difference) continue;
    change.characters[id] = { id, ...described };
    news.push(difference);
  }

  if (news.length === 0 && change.order.join() === before.order.join()) return undefined;
  const more = news.length > NAMES_IN_SUMMARY ? [`and ${news.length - NAMES_IN_SUMMARY} more`] : [];
  const told = [...news.slice(0, NAMES_IN_SUMMARY), ...more].join(", ") || "its order is new";
  return { summary: `cast.json has changed: ${told}`, change };
}

/** Takes an edit into the state. Each newcomer appears at home. */
export function applyEdit(sim: Sim, edit: CastEdit): void {
  const { config, ground, state } = sim;
  state.edit = edit;
  Object.assign(sim, withEdit(sim.cast, sim.dwellings.slice(0, config.villagers), edit));
  for (const { home } of sim.dwellings.slice(state.bodies.length)) {
    const body = newBody(config, ground, state.dice, state.bodies.length + 1, home);
    state.bodies.push(body);
    // As at the founding, the world holds just enough to fill every body.
    state.soil += milligrams(config.body.capacity) - body.mg;
  }
  sim.crowd = openCrowd(ground, state.bodies);
}

/** The cast and its homes after an edit, given the founders' homes. */
export function withEdit(
  cast: readonly Character[],
  founders: readonly Dwelling[],
  edit: CastEdit | undefined,
): Pick<Sim, "cast" | "dwellings"> {
  const dwellings = [...founders, ...(edit?.dwellings ?? [])];
  return { dwellings, cast: dwellings.map((_, index) => edit?.characters[index + 1] ?? (cast[index] as Character)) };
}

/**
 * Each entry, with the villager that it describes, or with none for a newcomer. An entry is known by its name, or else by
 * standing where a villager's stood. `order` has the ids of the entries when the file was last read.
 */
function identified(
  { cast, config }: Sim,
  order: readonly BodyId[],
  entries: readonly CastMember[],
): [CastMember, Character | undefined][] {
  // A village that was founded with the first few entries goes on without the rest.
  const leftOut = config.cast.slice(config.villagers);
  const free = new Set<Character | CastMember>([...cast, ...leftOut]);
  const claim = (fits: (one: Character | CastMember) => boolean): Character | CastMember | undefined => {
    const found = [...free].find(fits);
    return found && free.delete(found) ? found : undefined;
  };
  const named = entries
    .map((entry) => ({ entry, was: claim(({ name, persona }) => name === entry.name && persona === entry.persona) }))
    .map(({ entry, was }) => ({ entry, was: was ?? claim(({ name }) => name === entry.name) }));

  const listed = order.map((id) => cast[id - 1] as Character);
  const found: [CastMember, Character | undefined][] = [];
  let place = 0;
  for (const { entry, was = claim((one) => one === listed[place]) } of named) {
    if (was && !("id" in was)) continue;
    found.push([entry, was]);
    if (was && listed.includes(was)) place = listed.indexOf(was) + 1;
  }
  const missing = listed.find((villager) => free.has(villager));
  if (!missing) return found;
  throw new VillageError(
    `cast.json: ${missing.name} is missing, and nobody can leave a stored village; put the entry back, or found a new world with another --data`,
  );
}

function differenceBetween(was: Character | undefined, now: CastMember): string | undefined {
  if (!was) return `${now.name} has joined`;
  if (was.name !== now.name) return `${was.name} is now ${now.name}`;
  if (was.persona !== now.persona) return `${now.name} has a new persona`;
  return (was.goal ?? "") === (now.goal ?? "") ? undefined : `${now.name} has ${now.goal ? "a new" : "no"} goal`;
}
