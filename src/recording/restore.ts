import type { Ticking } from "../game/world.js";
import { refusalIn } from "../law/verdict.js";
import type { NumberedMemory } from "../schedule/plans.js";
import type { Exchange } from "../store/queries/history.js";
import type { Sql } from "../store/sql.js";
import type { Store } from "../store/store.js";
import { appendActs } from "../store/tables/act.js";
import { appendCall } from "../store/tables/call.js";
import { saveCast } from "../store/tables/cast.js";
import { appendDealings } from "../store/tables/dealing.js";
import { appendMemories } from "../store/tables/memory.js";
import { endRequest } from "../store/tables/pending.js";
import { appendAnswer, appendStepRefusal } from "../store/tables/proposal.js";
import { addRequests, appendAdoptions } from "../store/tables/request.js";
import { addRun } from "../store/tables/run.js";
import { historyAfter, type Recording } from "./recording.js";
import { replayTicks } from "./replay.js";

const MEMORIES_AT_ONCE = 1000;

/**
 * Fills an empty store with a recording's ledger, ids and verdicts included, and with the memories that a replay makes.
 */
export function restore(recording: Recording, world: Ticking, store: Store): Promise<void> {
  const { header } = recording;
  return store.transaction(async (sql) => {
    await saveCast(sql, header.cast);
    await appendActs(sql, header.acts ?? []);
    const runs = new Map<number, number>();
    for (const run of header.runs) runs.set(run.id, await addRun(sql, { ...run, disk_bytes: 0 }));

    const stepRows = new Map<number, number | null>();
    const memories: NumberedMemory[] = [];
    for await (const { tick, crossing, exchanges } of replayTicks(recording, world)) {
      if (crossing.joined.length > 0) await saveCast(sql, crossing.joined, tick);
      for (const exchange of exchanges) {
        stepRows.set(exchange.id, exchange.step_row);
        await appendExchange(sql, { ...exchange, run: runs.get(exchange.run) as number });
      }
      await appendDealings(sql, crossing.dealings);
      for (const refusal of crossing.refusals) await appendStepRefusal(sql, refusal, stepRows.get(refusal.request));
      // The calls name memories by the ids that they had in the recorded store.
      const { memory_shift } = historyAfter(header, tick - 1);
      for (const memory of crossing.memories) memories.push({ ...memory, id: memory.id + memory_shift });
      if (memories.length >= MEMORIES_AT_ONCE) await appendMemories(sql, memories.splice(0));
    }
    await appendMemories(sql, memories);
  });
}

async function appendExchange(sql: Sql, exchange: Exchange): Promise<void> {
  const { id: request, row, content, adopted } = exchange;
  await addRequests(sql, [exchange]);
  for (const made of exchange.calls) {
    const answered = made.failure === null ? row : null;
    const call = await appendCall(sql, {
      ...made,
      request,
      answer: answered?.answer,
      started_at: new Date(made.started_at),
      // JSON has null where a call has nothing.
      prompt: made.prompt ?? undefined,
      stop: made.stop ?? undefined,
      message: made.message ?? undefined,
    });
    if (answered)
      await appendAnswer(sql, { request, call }, answered, () => ({ content, refusal: refusalIn(answered) }));
  }
  if (adopted !== null) await appendAdoptions(sql, [{ request, tick: adopted }]);
  else if (exchange.calls.at(-1)?.failure) await endRequest(sql, request, "failed");
}
