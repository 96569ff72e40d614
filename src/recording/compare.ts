import { isDeepStrictEqual } from "node:util";
import { toldApart } from "../game/names.js";
import { describeAct } from "../game/outside.js";
import { type BodyId, bodiesOf } from "../game/verbs.js";
import { nameOf } from "../game/view.js";
import { type Asking, type Content, definitionOf } from "../law/request.js";
import { LINE } from "../measure/society.js";
import { type Header, lastTickOf, type Recording } from "./recording.js";

/** Something of the first world, and the same of the second. */
export type Both<Value> = [first: Value, second: Value];

/** What happened at a tick, for a person to read. */
export interface Event {
  tick: number;
  words: string;
}

/** How often one character planned a step that names another, or spoke a line to them. */
export interface Dealing {
  by: string;
  /** A verb, or `LINE`. */
  what: string;
  to: string;
  counts: Both<number>;
}

/** Two worlds, over the ticks that both have reached. */
export interface Comparison {
  to_tick: number;
  founded_alike: boolean;
  /** The first tick at which they are known to differ. Null if there is none. */
  parted_at: number | null;
  /** The first outside acts that differ, and the first adopted answers. One side is null if it has no more. */
  acts: Both<Event | null> | null;
  answers: Both<Event | null> | null;
  /** From `parted_at` on, the greatest difference first. */
  dealings: Dealing[];
}

interface Compared extends Event {
  /** What two worlds must agree on. `words` would not do, since each has its own last names for the cast. */
  substance: unknown;
}

/** An answer that a world took up, with whom it deals with. */
interface Adopted extends Compared {
  self: BodyId;
  deals: [what: string, to: BodyId][];
}

/** Needs no replay, and so serves any game. With `only`, the dealings are those by that character or with it. */
export async function compareWorlds(worlds: Both<Recording>, only?: BodyId): Promise<Comparison> {
  const headers = both(worlds, ({ header }) => header);
  const to_tick = Math.min(...both(headers, lastTickOf));
  const founded_alike = isDeepStrictEqual(...both(headers, ({ founding }) => [founding.game, founding.world]));
  const acts = await firstDifference(both(headers, (header) => actsIn(header, to_tick)));
  const answers = await firstDifference(both(worlds, (world) => adoptedIn(world, to_tick)));
  const signs = [...(acts ?? []), ...(answers ?? []), firstOtherHash(headers)].flatMap((sign) => sign?.tick ?? []);
  const parted_at = founded_alike ? (signs.length > 0 ? Math.min(...signs) : null) : 0;
  const dealings = parted_at === null ? [] : await dealingsIn(worlds, [parted_at, to_tick], only);
  return { to_tick, founded_alike, parted_at, acts, answers, dealings };
}

function both<From, To>([first, second]: Both<From>, map: (one: From) => To): Both<To> {
  return [map(first), map(second)];
}

async function* actsIn({ acts = [], cast }: Header, toTick: number): AsyncGenerator<Compared, undefined> {
  for (const { tick, act } of acts)
    if (tick <= toTick) yield { tick, substance: act, words: describeAct(act, toldApart(cast)) };
}

async function* adoptedIn({ header, exchanges }: Recording, toTick: number): AsyncGenerator<Adopted, undefined> {
  const cast = toldApart(header.cast);
  const laws = new Map(header.runs.map(({ id, settings }) => [id, settings.law]));
  for await (const { adopted: tick, asking, content, run } of exchanges()) {
    if (tick === null || !asking || !content) continue;
    if (tick > toTick) return;
    const { self, topic } = asking;
    const { verbs } = laws.get(run) ?? header.founding.script.law;
    const steps = "steps" in content ? content.steps : [];
    const deals = steps.flatMap((step): Adopted["deals"] => bodiesOf(verbs, step).map((to) => [step.verb, to]));
    if (topic.kind === "line") deals.push([LINE, topic.hearer]);
    const words = `${nameOf(cast, self)} ${definitionOf(asking).describe(content, asking, verbs, cast)}`;
    yield { tick, substance: substanceOf(asking, content), words, self, deals };
  }
}

/** Leaves out which memories a reflection cites, since a load shifts their ids. */
function substanceOf({ self, topic }: Asking, content: Content): unknown {
  const other = topic.kind === "line" ? topic.hearer : topic.kind === "reflection" ? topic.of : undefined;
  return [self, other, "statements" in content ? content.statements.map(({ text }) => text) : content];
}

async function firstDifference(streams: Both<AsyncGenerator<Compared, undefined>>): Promise<Both<Event | null> | null> {
  try {
    for (;;) {
      const next = await Promise.all(both(streams, (stream) => stream.next()));
      if (next.every(({ done }) => done)) return null;
      if (!isDeepStrictEqual(...both(next, ({ value }) => [value?.tick, value?.substance])))
        return both(next, ({ value }) => (value ? { tick: value.tick, words: value.words } : null));
    }
  } finally {
    await Promise.all(streams.map((stream) => stream.return(undefined)));
  }
}

/** A game's own input can part two worlds too. That shows only at a tick for which both have stored a hash. */
function firstOtherHash([first, second]: Both<Header>): { tick: number } | undefined {
  const hashes = new Map(first.checkpoints.map(({ tick, state_sha256 }) => [tick, state_sha256]));
  return second.checkpoints.find(({ tick, state_sha256 }) => (hashes.get(tick) ?? state_sha256) !== state_sha256);
}

async function dealingsIn(worlds: Both<Recording>, [from, to]: [number, number], only?: BodyId): Promise<Dealing[]> {
  const found = new Map<string, Dealing>();
  for (const side of [0, 1] as const) {
    const cast = toldApart(worlds[side].header.cast);
    for await (const { tick, self, deals } of adoptedIn(worlds[side], to)) {
      for (const [what, other] of tick < from ? [] : deals) {
        if (only !== undefined && only !== self && only !== other) continue;
        const key = `${self} ${other} ${what}`;
        const dealing = found.get(key) ?? { by: nameOf(cast, self), what, to: nameOf(cast, other), counts: [0, 0] };
        dealing.counts[side]++;
        found.set(key, dealing);
      }
    }
  }
  const gap = ({ counts: [first, second] }: Dealing): number => Math.abs(first - second);
  return [...found.values()].sort((a, b) => gap(b) - gap(a));
}
