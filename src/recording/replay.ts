import { Fault } from "../base/errors.js";
import type { Happened, Order, World } from "../game/world.js";
import { answerIn } from "../run/news.js";
import { snapshotOf } from "../run/state.js";
import {
  type Arrival,
  type Crossing,
  crossBoundary,
  emptyPlanState,
  ordersOf,
  type PlanState,
} from "../schedule/plans.js";
import type { Exchange } from "../store/queries/history.js";
import { lastTickOf, type Recording } from "./recording.js";

/** A world that can be made to tick, and so to replay. */
export interface Ticking extends World {
  tick(orders: readonly Order[]): Happened;
}

/** One tick of a replay, and the boundary after it. */
export interface Moment {
  stage: PlanState;
  happened: Happened;
  crossing: Crossing;
  /** Those adopted at this boundary, and those asked at it and never adopted. */
  exchanges: Exchange[];
}

export function mustShareRules({ header }: Recording, rules: number): void {
  const other = header.runs.find((run) => run.rules !== rules);
  if (!other) return;
  throw new Fault(
    `this world ran under version ${other.rules} of the rules, and this release has version ${rules}. ` +
      `It still resumes, but only release ${other.release} can replay it.`,
  );
}

/** Runs a newly founded world through a recording, with no model and no queue. Throws where a state hash differs. */
export async function* replay(recording: Recording, world: Ticking): AsyncGenerator<Moment> {
  const { header } = recording;
  const stage = emptyPlanState();
  const hashes = new Map(header.checkpoints.map(({ tick, state_sha256 }) => [tick, state_sha256]));
  const upcoming = recording.exchanges()[Symbol.asyncIterator]();
  let next = await upcoming.next();
  try {
    while (stage.tick < lastTickOf(header)) {
      const exchanges: Exchange[] = [];
      for (; !next.done && (next.value.adopted ?? next.value.tick) <= stage.tick + 1; next = await upcoming.next())
        exchanges.push(next.value);
      const happened = world.tick(ordersOf(stage));
      const crossing = crossBoundary(stage, world, header.founding.script, happened, exchanges.flatMap(arrivalOf));
      const recorded = hashes.get(stage.tick);
      const replayed = recorded && snapshotOf(stage, world).state_sha256;
      if (replayed !== recorded) {
        throw new Fault(
          `the replay differs by tick ${stage.tick}: its state hash is ${replayed}, and the recorded one is ${recorded}.`,
        );
      }
      yield { stage, happened, crossing, exchanges };
    }
  } finally {
    await upcoming.return?.();
  }
}

function arrivalOf(exchange: Exchange): Arrival[] {
  const answered = answerIn(exchange);
  return answered && exchange.adopted !== null ? [{ ...answered, request: exchange.request }] : [];
}
