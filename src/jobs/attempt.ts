import { UnrecoverableError } from "bullmq";
import { messageOf } from "../base/errors.js";
import type { Log } from "../base/log.js";
import { nap } from "../base/wait.js";
import { FAILURES, ModelFailure } from "../models/failure.js";
import { type Sql, storable, throughOutages } from "../store/sql.js";
import { appendCall, type Call } from "../store/tables/call.js";
import { endRequest } from "../store/tables/pending.js";
import { appendAnswer } from "../store/tables/proposal.js";
import { type LoadedRequest, loadRequest } from "../store/tables/request.js";
import type { Answered } from "./ask.js";
import { askModel, type Draft } from "./ask.js";
import type { WorkerContext } from "./context.js";
import { embedWave } from "./embed.js";
import { EmbedderBroken } from "./embed-each.js";
import type { Meter } from "./meter.js";
import { ATTEMPTS } from "./queue.js";

const FIRST_BACKOFF_MS = 500;
const LONGEST_BACKOFF_MS = 60_000;
/**
 * A younger request is always sent, or at a very high pace every one would go stale before a worker could start on it.
 */
const SOONEST_LAPSE_SECONDS = 5;

/** What an attempt needs from the worker that makes it. */
export interface AttemptHost {
  name: string;
  signal: AbortSignal;
  log: Log;
  doing(work: string): void;
  /** Sets or clears what the log and the page say on one subject. */
  warn(subject: string, message: string | undefined): void;
  /** Tells the worker that the model server is down, so that it takes no more jobs. */
  outage(failure: ModelFailure): void;
}

/** A failure that BullMQ is to try again after this long. */
export class TryAgain extends Error {
  constructor(
    message: string,
    readonly afterMs: number,
  ) {
    super(message);
  }
}

/**
 * One attempt at a request. It writes one call, and one row if the model answered. Returns a summary for the queue's
 * page.
 */
export async function attempt(
  context: WorkerContext,
  meter: Meter,
  host: AttemptHost,
  request: number,
  attemptsBefore: number,
): Promise<string> {
  const { store } = context;
  const persist = <Result>(work: () => Promise<Result>): Promise<Result> => throughOutages(work, host.signal);
  const loaded = await persist(() => loadRequest(store.sql, request));
  if (!loaded || loaded.answered) return "nothing to do";
  if (loaded.abandoned) return "its history has been left";
  await persist(() => context.enter(loaded.history));
  const { staleness } = (await persist(() => context.run(loaded.run))).settings.law;
  if (loaded.open && loaded.asking && loaded.ticks_old > staleness && loaded.seconds_old > SOONEST_LAPSE_SECONDS) {
    await persist(() => endRequest(store.sql, request, attemptsBefore > 0 ? "failed" : "lapsed"));
    if (attemptsBefore > 0) throw new UnrecoverableError("stale before it could be tried again");
    return "stale before it was sent";
  }

  const draft: Draft = {};
  const write = <Result>(
    ending: Pick<Call, "failure" | "message">,
    then: (sql: Sql, call: number) => Promise<Result>,
    waitMs = 0,
  ): Promise<Result> => {
    const reading = meter.read();
    const call = { request, worker: host.name, ...reading, busy_ms: reading.busy_ms + waitMs, ...draft, ...ending };
    return persist(() => store.transaction(async (sql) => then(sql, await appendCall(sql, call))));
  };

  let answer: Answered | undefined;
  try {
    const { asking } = loaded;
    if (asking) answer = await persist(() => askModel(context, meter, loaded, asking, draft));
    else await persist(() => embedWave(context, meter, loaded, host.doing));
  } catch (error) {
    host.signal.throwIfAborted();
    const failure = failureFrom(error, host.log);
    if (FAILURES[failure.failure] === "outage" || failure instanceof EmbedderBroken) host.outage(failure);
    const afterMs = backoff(failure, attemptsBefore + 1, loaded, staleness, meter.read().busy_ms);
    // Retry-After applies to the whole server, so the worker waits and the next job is held back too. That is the
    // server's time, so it counts as part of this call.
    const waitMs = Math.min(failure.retryAfterMs ?? 0, LONGEST_BACKOFF_MS);
    const giveUp = async (sql: Sql): Promise<void> => {
      if (afterMs === undefined) await endRequest(sql, request, "failed");
    };
    await write({ failure: failure.failure, message: failure.message }, giveUp, waitMs);
    const message = storable(failure.message);
    if (failure.retryAfterMs) host.warn("waiting", failure.message);
    await nap(waitMs, host.signal);
    throw afterMs === undefined
      ? new UnrecoverableError(message)
      : new TryAgain(message, failure.retryAfterMs ? 0 : afterMs);
  }

  if (answer) host.warn("waiting", undefined);
  return write({ failure: null }, async (sql, call) => {
    const row = answer && (await appendAnswer(sql, { request, call }, answer.row, answer.judge));
    if (answer && !row) return "answered by another delivery";
    await endRequest(sql, request, "done");
    return row ? `row ${row.id}: ${row.verdict}` : "embedded";
  });
}

/** Whatever a job throws that is not the model server's doing is ours, so its stack is logged. */
export function failureFrom(error: unknown, log: Log): ModelFailure {
  if (error instanceof ModelFailure) return error;
  log.warn(`internal error: ${error instanceof Error ? error.stack : error}`);
  return new ModelFailure("internal error", messageOf(error));
}

/** How long to wait before the next attempt. Undefined if there is to be none. */
function backoff(
  failure: ModelFailure,
  attempts: number,
  loaded: LoadedRequest,
  staleness: number,
  tookMs: number,
): number | undefined {
  if (FAILURES[failure.failure] !== "passing" || attempts >= ATTEMPTS) return undefined;
  const ms = failure.retryAfterMs ?? FIRST_BACKOFF_MS * 2 ** (attempts - 1) * (0.5 + Math.random());
  const ticksOldByThen = loaded.ticks_old + ((tookMs + ms) / 1000) * loaded.pace;
  return loaded.open && loaded.asking && ticksOldByThen > staleness ? undefined : Math.round(ms);
}
