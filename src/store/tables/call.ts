import { hash } from "node:crypto";
import type { CallTime } from "../../measure/workload.js";
import type { Decision } from "../../mind/choose.js";
import { type Sql, storable } from "../sql.js";
import { LAST_ABANDONED } from "./history.js";

/** The memories that recall found for a call. */
export interface RecallRecord {
  /** The tick up to which memories were scored. It is before the request's when a profile lets recall lag. */
  through: number;
  top: { id: number; recency: number; importance: number; relevance: number; score: number }[];
  /** The memories that were in the prompt. Some may not be among `top`. */
  shown: number[];
  /** The memories that were left out because the scene did not fit the context, if any were. */
  dropped?: number[];
}

/** One attempt at a request. */
export interface Call extends Omit<CallTime, "kind"> {
  request: number;
  started_at: Date;
  prompt?: string;
  recall?: RecallRecord;
  answer?: string;
  thinking?: string | null;
  stop?: string;
  decisions?: Decision[] | null;
  message?: string;
}

export interface NewCall extends Call {
  /** How many characters at the start of the prompt other prompts will share. They are stored only once. */
  fixed?: number;
}

export async function appendCall(sql: Sql, call: NewCall): Promise<number> {
  const json = (value: unknown): string | null =>
    value === undefined || value === null ? null : JSON.stringify(value);
  const text = (value: string | undefined): string | null => (value === undefined ? null : storable(value));
  const { prompt, fixed = 0 } = call;
  const start = text(prompt?.slice(0, fixed));
  const key = start ? hash("sha256", start, "buffer").subarray(0, 16) : null;
  const [added] = await sql<{ id: number }>(
    `WITH shared AS (INSERT INTO prompt_start SELECT $17::bytea, $18::text WHERE $17 IS NOT NULL ON CONFLICT DO NOTHING)
     INSERT INTO stored_call (request, worker, started_at, busy_ms, load_ms, embed_ms, prompt_ms, output_ms,
                              prompt_rest, recall, answer, thinking, stop, failure, message, decisions, prompt_start)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17) RETURNING id`,
    [
      ...[call.request, call.worker, call.started_at],
      ...[call.busy_ms, call.load_ms, call.embed_ms, call.prompt_ms, call.output_ms],
      ...[text(prompt?.slice(fixed)), json(call.recall), json(call.answer), json(call.thinking)],
      ...[text(call.stop), call.failure, text(call.message), json(call.decisions), key, start],
    ],
  );
  return (added as { id: number }).id;
}

/** A request whose calls have all failed, and that the world no longer waits for. */
export interface FailedRequest {
  request: number;
  kind: string;
  villager: string | null;
  tick: number;
  attempts: number;
  failure: string;
  message: string;
  failed_at: Date;
}

/** Those of the history being played, newest first. */
export function failedRequests(sql: Sql, only?: readonly number[]): Promise<FailedRequest[]> {
  return sql(
    `SELECT DISTINCT ON (c.request) c.request, r.kind, r.villager, r.tick, count(*) OVER (PARTITION BY c.request) AS attempts,
            c.failure, c.message, c.started_at AS failed_at
       FROM call c JOIN request r ON r.id = c.request
      WHERE c.failure IS NOT NULL AND c.request > ${LAST_ABANDONED} AND ($1::bigint[] IS NULL OR c.request = ANY ($1))
        AND (SELECT 1 FROM call ok WHERE ok.request = c.request AND ok.failure IS NULL LIMIT 1) IS NULL
        AND NOT EXISTS (SELECT FROM pending WHERE request = c.request AND state = 'open')
      ORDER BY c.request DESC, c.id DESC`,
    [only ?? null],
  );
}
