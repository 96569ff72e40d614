import type { BodyId } from "../../game/verbs.js";
import type { FormName } from "../../law/kinds/kind.js";
import type { Judgement } from "../../law/request.js";
import type { Verdict } from "../../law/verdict.js";
import { verdictOf } from "../../law/verdict.js";
import type { LateRefusal } from "../../schedule/plans.js";
import { type Sql, storable, storableJson } from "../sql.js";
import { PLAYING } from "./history.js";

export const COLUMNS = [
  ...["id", "villager", "tick", "kind", "model", "digest", "settings", "prompt_sha256"],
  ...["tokens_in", "tokens_out", "grounding", "answer", "verdict", "failed", "reason"],
] as const as readonly (keyof ProposalRow)[];

/** A row of the ledger. docs/ledger.md describes each column. */
export interface ProposalRow extends Verdict {
  id: number;
  villager: string;
  tick: number;
  kind: string;
  model: string;
  digest: string;
  settings: {
    limit: number;
    context: number;
    temperature: number;
    seed: number;
    profile: string;
    form: FormName;
    adapter?: string;
  };
  prompt_sha256: string;
  tokens_in: number;
  tokens_out: number;
  grounding: BodyId[];
  answer: string;
}

/** A row without its verdict. Only a row that is restored from a recording brings its own id. */
export type Unjudged = Omit<ProposalRow, "id" | keyof Verdict> & { id?: number };

const INSERT = `INSERT INTO proposal (${COLUMNS.join(", ")}) OVERRIDING SYSTEM VALUE`;
const NEW_ID = "nextval('proposal_id_seq')";

/**
 * SQL for the `id` and `tick` of the newest accepted plan of this request's character, in this request's history. An
 * answer to an earlier history may come late, and so be among that history's rows.
 */
export function newestPlan(request: string): string {
  return `(SELECT plan.* FROM request asked JOIN run ON run.id = asked.run JOIN history_span span USING (history), LATERAL (
             SELECT id, tick FROM proposal candidate
              WHERE villager = asked.villager AND kind = 'plan' AND verdict = 'accepted' AND id > span.after_row
                AND (SELECT request > span.after_request AND request <= span.last_request FROM answer WHERE proposal = candidate.id)
              ORDER BY id DESC LIMIT 1) plan
            WHERE asked.id = ${request} ORDER BY plan.id DESC LIMIT 1)`;
}

/**
 * Appends the one row of a request, or returns undefined if it has one already. Call it in a transaction.
 * `judge` is called under a lock on the character, so the newest plan that it is told of cannot change meanwhile.
 */
export async function appendAnswer(
  sql: Sql,
  link: { request: number; call: number },
  row: Unjudged,
  judge: (newestPlanAt: number | undefined) => Judgement,
): Promise<ProposalRow | undefined> {
  // The lock makes one character's rows commit in the order of their ids. It does not hold up a save's foreign keys.
  await sql("SELECT FROM villager WHERE name = $1 FOR NO KEY UPDATE", [row.villager]);
  const [before] = await sql<{ answered: boolean; newest: number | null }>(
    `SELECT EXISTS (SELECT FROM answer WHERE request = $1) AS answered,
            (SELECT tick FROM ${newestPlan("$1")} newest) AS newest`,
    [link.request],
  );
  if (before?.answered) return undefined;
  const { content, refusal } = judge(before?.newest ?? undefined);
  const { verdict, failed, reason } = verdictOf(refusal);
  const [added] = await sql<ProposalRow>(
    `WITH added AS (
       ${INSERT} VALUES (coalesce($4, ${NEW_ID}), $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)
       RETURNING *),
          linked AS (INSERT INTO answer SELECT $1, id, $2, $3 FROM added)
     SELECT * FROM added`,
    [
      ...[link.request, link.call, storableJson(content), row.id ?? null],
      ...[row.villager, row.tick, row.kind, row.model, row.digest, JSON.stringify(row.settings)],
      ...[row.prompt_sha256, row.tokens_in, row.tokens_out, row.grounding, storable(row.answer)],
      ...[verdict, failed, reason && storable(reason)],
    ],
  );
  return added;
}

/** Appends a row of kind `step`. It has the model, digest and prompt hash of the answer that it ends, and no tokens. */
export async function appendStepRefusal(
  sql: Sql,
  { request, tick, index, step, failed, reason }: LateRefusal,
  id: number | null = null,
): Promise<ProposalRow> {
  const [added] = await sql<ProposalRow>(
    `WITH added AS (
       ${INSERT} SELECT coalesce($7, ${NEW_ID}), villager, $2, 'step', model, digest, settings, prompt_sha256, 0, 0,
                        grounding, coalesce($4, answer), 'refused', $5, $6
                   FROM proposal WHERE id = (SELECT proposal FROM answer WHERE request = $1) RETURNING *),
          tied AS (INSERT INTO step_refusal SELECT $1, id, $3, ${PLAYING} FROM added)
     SELECT * FROM added`,
    [
      request,
      tick,
      index + 1,
      step ? JSON.stringify({ verb: step.verb, args: step.args }) : null,
      failed,
      storable(reason),
      id,
    ],
  );
  return added as ProposalRow;
}

export async function rowOfRequest(sql: Sql, request: number): Promise<ProposalRow | undefined> {
  const [row] = await sql<ProposalRow>(
    "SELECT * FROM proposal WHERE id = (SELECT proposal FROM answer WHERE request = $1)",
    [request],
  );
  return row;
}
