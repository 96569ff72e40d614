import { written } from "../game/verbs.js";
import type { NewMemory } from "../game/world.js";
import { cellUnder, distance, findBody, nameOf } from "./bodies.js";
import { inSight } from "./eyes.js";
import { apart, cellOf } from "./ground.js";
import { type Occasion, weigh } from "./importance.js";
import { ACT, type Act } from "./mailbox.js";
import type { Body, Run, Sim } from "./state.js";

/** Each body looks up once in this many ticks. Looking is the most expensive part of a tick. */
const GLANCE = 5;
/** Forgotten sightings are dropped once in this many ticks. */
const SWEEP = 100;
/** The order of the bits in `Body.known`: two for each act, one for doing it and one for having it done to you. */
const SORTS: readonly Occasion["act"][] = ["sight", "walk", "eat", "hand", "take", "say"];

/** A memory before it is weighed. */
interface Line {
  owner: Body;
  act: Occasion["act"];
  kind: NewMemory["kind"];
  text: string;
  size?: number;
  other?: Body;
  named?: boolean;
}

/** Adds an act to the body's open run of it, or opens one. A walk is one run wherever it leads. */
export function note(sim: Sim, body: Body, act: Act, whom: number, mg: number): void {
  const { tick } = sim.state;
  const run = body.runs.find((open) => open.act === act && (act === ACT.walk || open.whom === whom));
  if (run === undefined) {
    body.runs.push({ act, whom, count: 1, mg, first: tick, last: tick });
    return;
  }
  run.count++;
  run.mg += mg;
  run.last = tick;
}

/** The memories of this tick: the runs that are over, and who has come into sight. */
export function witness(sim: Sim): NewMemory[] {
  const { tick, bodies } = sim.state;
  const { pause, longest } = sim.config.witness;
  const over = (run: Run): boolean => tick - run.last > pause || tick - run.first + 1 >= longest;
  const lines: Line[] = [];
  for (const body of bodies) {
    if (body.runs.some(over)) {
      lines.push(...body.runs.filter(over).flatMap((run) => tell(sim, body, run)));
      body.runs = body.runs.filter((run) => !over(run));
    }
    if ((tick + body.id) % GLANCE === 0) lines.push(...sightings(sim, body));
    if ((tick + body.id) % SWEEP === 0) forget(sim, body);
  }
  return lines.map((line) => remember(sim, line));
}

/**
 * A sighting is remembered only at close range, and not again until that body has been out of sight for a long time.
 */
function sightings(sim: Sim, body: Body): Line[] {
  const lines: Line[] = [];
  for (const other of inSight(sim, body)) {
    if (!familiar(sim, body.seen[other.id])) {
      const cells = distance(body, other);
      if (cells > sim.config.witness.notice) continue;
      const text = `${nameOf(sim, other.id)} came into sight, ${cells.toFixed(1)} cells off`;
      lines.push({ owner: body, act: "sight", kind: "saw", text, other });
    }
    body.seen[other.id] = sim.state.tick;
  }
  return lines;
}

function familiar(sim: Sim, seenAt: number | undefined): boolean {
  return seenAt !== undefined && sim.state.tick - seenAt <= sim.config.witness.forget;
}

/** Drops old sightings, so that the snapshot does not grow with the square of the cast. */
function forget(sim: Sim, body: Body): void {
  body.seen = Object.fromEntries(Object.entries(body.seen).filter(([, seenAt]) => familiar(sim, seenAt)));
}

/** A run in words, for the body that made it and for the one that it was done to. */
function tell(sim: Sim, body: Body, run: Run): Line[] {
  if (run.act === ACT.walk) {
    const [from, to] = [cellOf(sim.ground, run.whom), cellUnder(body)];
    if (apart(from, to) < sim.config.witness.shortestWalk) return [];
    return [{ owner: body, act: "walk", kind: "did", text: `went from ${written(from)} to ${written(to)}` }];
  }
  const grams = `${(Math.round(run.mg / 100) / 10).toFixed(1)} grams`;
  if (run.act === ACT.eat) {
    const text = `ate ${counted(run.count, "mouthful")} on ${written(cellOf(sim.ground, run.whom))}, ${grams}`;
    return [{ owner: body, act: "eat", kind: "did", text, size: run.count }];
  }

  const other = findBody(sim, run.whom) as Body;
  const [doer, them] = [nameOf(sim, body.id), nameOf(sim, other.id)];
  const parcels = counted(run.count, "parcel");
  const both = (act: Line["act"], size: number, mine: string, theirs: string): Line[] => [
    { owner: body, act, kind: "did", text: mine, size, other },
    { owner: other, act, kind: act === "say" ? "heard" : "saw", text: theirs, size, other: body, named: true },
  ];
  if (run.act === ACT.say) return both("say", 0, `spoke to ${them}`, `${doer} spoke to ${them}`);
  if (run.act === ACT.hand) {
    const put = `${doer} put ${parcels} in ${them}'s hands, ${grams}`;
    return both("hand", run.count, `handed ${them} ${parcels}, ${grams}`, put);
  }
  const took = `${doer} took ${parcels} out of ${them}'s hands, ${grams}`;
  return both("take", run.count, `took ${parcels} from ${them}, ${grams}`, took);
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function remember(sim: Sim, { owner, act, kind, text, size = 0, other, named = false }: Line): NewMemory {
  const sort = 1 << (2 * SORTS.indexOf(act) + Number(named));
  const first = (owner.known & sort) === 0;
  owner.known |= sort;
  return {
    character: owner.id,
    kind,
    text,
    weight: weigh(sim.config.importance, { act, size, first, named }),
    about: other ? [other.id] : [],
    ...(kind === "heard" && other && { saidBy: other.id }),
  };
}
