import type { BodyId } from "../../game/verbs.js";
import { overtaken } from "../../law/checks.js";
import type { FormName } from "../../law/forms/forms.js";
import type { Check, Refusal } from "../../law/verdict.js";
import { type Sql, storable } from "../sql.js";

export const COLUMNS = [
  ...["id", "villager", "tick", "kind", "model", "digest", "settings", "prompt_sha256"],
  ...["tokens_in", "tokens_out", "grounding", "answer", "verdict", "failed", "reason"],
] as const as readonly (keyof ProposalRow)[];

export interface ProposalRow {
  id: number;
  villager: string;
  tick: number;
  kind: string;
  model: string;
  digest: string;
  settings: { limit: number; context: number; temperature: number; seed: number; profile: string; form: FormName };
  prompt_sha256: string;
  tokens_in: number;
  tokens_out: number;
  grounding: BodyId[];
  answer: string;
  verdict: "accepted" | "refused";
  failed: Check | null;
  reason: string | null;
}

export type Unjudged = Omit<ProposalRow, "id" | "verdict" | "failed" | "reason">;

const INSERT = `INSERT INTO proposal (${COLUMNS.slice(1).join(", ")})`;

/** Appends the one row of a request. Gives nothing if it has its row already. Call it in a transaction. */
export async function appendAnswer(
  sql: Sql,
  link: { request: number; call: number },
  row: Unjudged,
  refusedBy: Refusal | undefined,
): Promise<ProposalRow | undefined> {
  // The lock makes one villager's rows commit in the order of their ids. It does not hold up a save's foreign keys.
  await sql("SELECT FROM villager WHERE name = $1 FOR NO KEY UPDATE", [row.villager]);
  const [before] = await sql<{ answered: boolean; newest: number | null }>(
    `SELECT EXISTS (SELECT FROM answer WHERE request = $1) AS answered,
            (SELECT tick FROM proposal WHERE villager = $2 AND kind = 'plan' AND verdict = 'accepted'
              ORDER BY id DESC LIMIT 1) AS newest`,
    [link.request, row.villager],
  );
  if (before?.answered) return undefined;
  const refusal = refusedBy ?? (row.kind === "plan" ? overtaken(row.tick, before?.newest ?? undefined) : undefined);
  const [added] = await sql<ProposalRow>(
    `WITH added AS (${INSERT} VALUES ($3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16) RETURNING *),
          linked AS (INSERT INTO answer SELECT $1, id, $2 FROM added)
     SELECT * FROM added`,
    [
      ...[
        link.request,
        link.call,
        row.villager,
        row.tick,
        row.kind,
        row.model,
        row.digest,
        JSON.stringify(row.settings),
      ],
      ...[row.prompt_sha256, row.tokens_in, row.tokens_out, row.grounding, storable(row.answer)],
      ...(refusal ? ["refused", refusal.failed, storable(refusal.reason)] : ["accepted", null, null]),
    ],
  );
  return added;
}

export interface StepRefusal extends Refusal {
  request: number;
  tick: number;
  index: number;
  step?: object;
}

/** A row of kind `step`, with its plan's model, digest and prompt hash, and no tokens. */
export async function appendStepRefusal(
  sql: Sql,
  { request, tick, index, step, failed, reason }: StepRefusal,
): Promise<ProposalRow> {
  const [added] = await sql<ProposalRow>(
    `WITH added AS (
       ${INSERT} SELECT villager, $2, 'step', model, digest, settings, prompt_sha256, 0, 0, grounding,
                        coalesce($4, answer), 'refused', $5, $6
                   FROM proposal WHERE id = (SELECT proposal FROM answer WHERE request = $1) RETURNING *),
          tied AS (INSERT INTO step_refusal SELECT $1, id, $3 FROM added)
     SELECT * FROM added`,
    [request, tick, index + 1, step ? JSON.stringify(step) : null, failed, storable(reason)],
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
