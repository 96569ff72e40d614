import { nameOf } from "../game/view.js";
import { judge } from "../law/request.js";
import { type Refusal, refusalOf } from "../law/verdict.js";
import { answerIn } from "../run/news.js";
import type { Exchange } from "../store/queries/history.js";
import type { Sql } from "../store/sql.js";
import type { Store } from "../store/store.js";
import { appendCall } from "../store/tables/call.js";
import { saveCast } from "../store/tables/cast.js";
import { appendMemories } from "../store/tables/memory.js";
import { endRequest } from "../store/tables/pending.js";
import { appendAnswer, appendStepRefusal } from "../store/tables/proposal.js";
import { addRequests, appendAdoptions } from "../store/tables/request.js";
import { addRun } from "../store/tables/run.js";
import type { Header, Recording } from "./recording.js";
import { type Moment, replay, type Ticking } from "./replay.js";

const MEMORIES_AT_ONCE = 1000;

/** Fills an empty store with the ledger and memories of a recording, by replaying it in a newly founded world. */
export function restore(recording: Recording, world: Ticking, store: Store): Promise<void> {
  const { header } = recording;
  return store.transaction(async (sql) => {
    await saveCast(sql, header.cast);
    const runs = new Map<number, number>();
    for (const run of header.runs) runs.set(run.id, await addRun(sql, { ...run, disk_bytes: 0 }));

    const memories: Moment["crossing"]["memories"] = [];
    for await (const { crossing, exchanges } of replay(recording, world)) {
      for (const exchange of exchanges) await appendExchange(sql, header, exchange, runs.get(exchange.run) as number);
      for (const refusal of crossing.refusals) await appendStepRefusal(sql, refusal);
      if (memories.push(...crossing.memories) >= MEMORIES_AT_ONCE) await appendMemories(sql, memories.splice(0));
    }
    await appendMemories(sql, memories);
  });
}

/** A recording holds no verdicts, so its answers are judged afresh. */
export function refusalIn(exchange: Exchange, { founding, cast }: Header): Refusal | undefined {
  const answered = answerIn(exchange);
  return answered && refusalOf(judge(answered, founding.script.law, cast));
}

async function appendExchange(sql: Sql, header: Header, exchange: Exchange, run: number): Promise<void> {
  const { request, tick, asking, row, adopted } = exchange;
  await addRequests(sql, [{ id: request, run, tick, asking }]);
  for (const made of exchange.calls) {
    const answer = made.failure === null ? row?.answer : undefined;
    const call = await appendCall(sql, {
      ...made,
      request,
      answer,
      started_at: new Date(made.started_at),
      // JSON has null where a call has nothing.
      prompt: made.prompt ?? undefined,
      stop: made.stop ?? undefined,
      message: made.message ?? undefined,
    });
    if (!asking || !row || answer === undefined) continue;
    const unjudged = { ...row, villager: nameOf(header.cast, asking.self), tick, kind: asking.topic.kind };
    await appendAnswer(sql, { request, call }, unjudged, refusalIn(exchange, header));
  }
  if (adopted !== null) await appendAdoptions(sql, [{ request, tick: adopted }]);
  else if (exchange.calls.at(-1)?.failure) await endRequest(sql, request, "failed");
}
