// Finds the state that a fork goes on from. `copyPast` makes the fork.

import type { Ticking } from "../game/world.js";
import type { RequestResult } from "../law/request.js";
import { readSnapshot, snapshotOf } from "../run/state.js";
import { inOneTick, LOCKSTEP } from "../schedule/lockstep.js";
import { awaitedRequests, forgetRequests } from "../schedule/scheduler.js";
import { emptyTalkBudget } from "../schedule/talk-budget.js";
import type { Cut } from "../store/copy-past.js";
import { historyAfter, type Recording, resultOf } from "./recording.js";
import { type Replayer, replayOn, startReplay } from "./replay.js";

/** At the world's last save, or at a slot. */
export function cutAtSave(saved: Omit<Cut, "memories">): Cut {
  const { history, tick, state, state_sha256, scheduler, acts } = saved;
  const { memories } = readSnapshot(saved).planner.plans;
  return { history, tick, state, state_sha256, scheduler, acts, memories };
}

/**
 * At any tick of a recording, which must have its calls. `world` is the game's at tick 0, and `lastRequest` is the newest
 * by that tick.
 *
 * The scheduler's state is not recorded. In lockstep it follows from the answers, so it is worked out again, and the fork
 * goes on just as the recording did. Elsewhere it depended on timing, and whoever was waiting is asked afresh.
 */
export async function cutByReplay(
  recording: Recording,
  world: Ticking,
  { tick, lastRequest }: { tick: number; lastRequest: number },
): Promise<Cut> {
  const { header } = recording;
  const replayer = startReplay(header, world);
  const { state } = replayer;
  const runsFrom = new Map(header.runs.map((run) => [run.from_tick, run]));
  /** The results that were not adopted. A recording lists each where it was asked, and the scheduler took it in later. */
  const unadopted = new Map<number, RequestResult>();
  let run = header.runs[0];

  const cross: Replayer["cross"] = (happened, adopted) => {
    const begun = runsFrom.get(state.plans.tick);
    // What lockstep waited for must not outlast it, or the next run's replies would be dropped as unwanted.
    if (begun) state.scheduler = structuredClone(begun.scheduler) ?? { ...state.scheduler, replies: undefined };
    run = begun ?? run;
    const talk = run?.scheduler && run.settings.talk;
    if (!talk) return replayer.cross(happened, adopted);
    const ended = awaitedRequests(state.scheduler).flatMap((id) => unadopted.get(id) ?? []);
    unadopted.clear();
    const results = [...adopted, ...ended].sort((a, b) => a.id - b.id).map(inOneTick);
    return replayer.cross(happened, results, { capacity: LOCKSTEP, talk });
  };

  if (tick > 0) {
    for await (const moment of replayOn(recording, { tick: replayer.tick, cross })) {
      if (moment.tick >= tick) break;
      for (const exchange of moment.exchanges)
        if (exchange.adopted === null) unadopted.set(exchange.id, resultOf(exchange));
    }
  }
  const { plans, scheduler } = state;
  if (!run?.scheduler || scheduler.requests !== lastRequest) {
    forgetRequests(scheduler, lastRequest);
    // A replay asks for no line and no reflection, so all that has ever called for one would still seem to.
    scheduler.talk = emptyTalkBudget();
    for (const schedule of Object.values(scheduler.characters)) schedule.unembedded = 0;
  }
  const { id: history } = historyAfter(header, Math.max(0, tick - 1));
  return { ...snapshotOf(plans, replayer.world), history, tick, scheduler, memories: plans.memories, acts: [] };
}
