import type { Log } from "../base/log.js";
import type { Noun } from "../game/game.js";
import type { Happened, World } from "../game/world.js";
import { failureOf } from "../law/request.js";
import type { Law } from "../law/rules.js";
import type { LatestAssessment, Obstacle } from "../measure/assessment.js";
import { createPaceMeter } from "../measure/pace.js";
import type { Crossing } from "../schedule/boundary.js";
import { LOCKSTEP } from "../schedule/lockstep.js";
import { awaitedRequests } from "../schedule/scheduler.js";
import { standingsOf } from "../schedule/standing.js";
import type { StoredResult } from "../store/tables/pending.js";
import type { Enqueuer } from "./enqueuer.js";
import type { Inbox } from "./inbox.js";
import { cameTooLate, type LiveStats, startLiveStats } from "./live-stats.js";
import { openCallsOf, outageOf, silenceOf } from "./obstacles.js";
import type { Resumed } from "./resume.js";
import type { Saver } from "./saver.js";
import { withResults } from "./standings.js";
import { type OpenCall, type Status, warningOf } from "./status.js";
import { watchStreaks } from "./streaks.js";

const IN_LOCKSTEP: Obstacle = { kind: "lockstep", message: "the world waits for each answer" };

/** The parts of a run that a monitor reads. */
export interface Monitored {
  inbox: Pick<Inbox, "workers" | "untaken">;
  saver: Pick<Saver, "trouble">;
  enqueuer: Pick<Enqueuer, "trouble">;
  declaredPace(): number | null;
}

/** Says how a live run stands. It hears of each result as it arrives, so it is right in a world that stands still too. */
export interface Monitor {
  readonly stats: LiveStats;
  /** Ticks a second, as seen. Null at full pace. */
  pace(): number | null;
  arrived(result: StoredResult): void;
  crossed(happened: Happened, crossing: Crossing): void;
  /** The clock is holding the world. */
  held(): void;
  /** It calls nothing of the game's, so a timer may call it in the middle of a tick. */
  assessment(): LatestAssessment;
  status(): Status;
}

export function startMonitor(
  world: World,
  resumed: Resumed,
  settings: { law: Law; noun: Noun; lockstep?: boolean },
  { inbox, saver, enqueuer, declaredPace }: Monitored,
  log: Log,
): Monitor {
  const { state } = resumed;
  const { law, lockstep } = settings;
  const stats = startLiveStats(world, resumed, settings);
  const streaks = watchStreaks(log);
  const paceMeter = createPaceMeter();
  // A world in lockstep has no pace of its own, so its round is given as it would be at the usual one.
  const pace = (): number | null => (lockstep ? 1000 / LOCKSTEP.tickMs : paceMeter.seen(declaredPace()));
  let wasSilent = false;

  /** The requests that the scheduler waits for, less those that have ended since the last boundary. */
  const openRequests = (): Set<number> =>
    new Set(awaitedRequests(state.scheduler).filter((id) => !inbox.untaken.some((one) => one.id === id)));

  const openCalls = (): OpenCall[] => openCallsOf(inbox.workers, (1000 * law.horizon) / (pace() ?? 0), openRequests());

  const outage = (): Obstacle | undefined => {
    if (saver.trouble) return { kind: "store", message: saver.trouble };
    if (enqueuer.trouble) return { kind: "queue", message: enqueuer.trouble };
    return outageOf(inbox.workers, pace());
  };

  const assessment = (): LatestAssessment => {
    const silence = silenceOf(openCalls());
    if (silence && !wasSilent) log.warn(silence.message);
    wasSilent = silence !== undefined;
    return stats.assessment(pace(), outage() ?? silence ?? streaks.failing() ?? (lockstep ? IN_LOCKSTEP : undefined));
  };

  return {
    stats,
    pace,
    held: paceMeter.hold,
    arrived: (result) => {
      stats.note(result);
      const failure = failureOf(result);
      if (result.row) streaks.row(result.row, cameTooLate(result, state.plans.tick, law));
      else if (failure) streaks.failed(failure, result.calls.at(-1)?.failure === "timed out");
    },
    crossed: (happened, crossing) => {
      paceMeter.tick(performance.now(), declaredPace(), crossing.ticks);
      stats.count(happened, crossing, pace());
    },
    assessment,
    status: () => {
      const trouble = outage()?.message;
      const open_calls = openCalls();
      return {
        ...assessment(),
        ...stats.counts(),
        tick: state.plans.tick,
        history: resumed.history,
        pace: declaredPace(),
        pace_seen: pace(),
        horizon: law.horizon,
        queued: openRequests().size,
        workers: inbox.workers,
        open_calls,
        trouble: trouble ?? null,
        warning: silenceOf(open_calls)?.message ?? streaks.trouble() ?? warningOf(inbox.workers),
        standings: withResults(standingsOf(state, world, law, trouble), inbox.untaken),
      };
    },
  };
}
