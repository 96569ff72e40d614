import { toldApart } from "../../game/names.js";
import type { BodyId, Step, Verb } from "../../game/verbs.js";
import { nameOf } from "../../game/view.js";
import { stepSentence } from "../../law/describe.js";
import { sentenceOf } from "../../law/sentence.js";
import { LINE, type Society } from "../../measure/society.js";
import type { Sql } from "../sql.js";
import { readCast } from "../tables/cast.js";
import type { Run } from "../tables/run.js";

const MOST_PEOPLE = 30;
const MOST_LISTED = 100;

export interface SocietyFilter {
  from: number;
  to: number;
  what?: string;
  /** These narrow only `latest`: to what one character had a part in, and then to what passed between it and another. */
  villager?: BodyId;
  other?: BodyId;
}

interface Listed {
  row: number;
  tick: number;
  doer: BodyId;
  other: BodyId;
  what: string;
  /** The step, or the line's words. Null if release 0.1.0 stored the answer. */
  content: Step | string | null;
}

interface Found extends Pick<Society, "from" | "count" | "pairs"> {
  busiest: BodyId[];
  involved: number;
  listed: Listed[];
}

/** The dealings in the past of a run's history, in the words of that run's verbs. It reads only the newest `most`. */
export async function societyOf(
  sql: Sql,
  { history, settings }: Pick<Run, "history" | "settings">,
  filter: SocietyFilter,
  most?: number,
): Promise<Society> {
  const { verbs } = settings.law;
  const { from, count, pairs, busiest, involved, listed } = await countDealings(sql, history, filter, most);
  const cast = toldApart(await readCast(sql, history));
  const labels = new Map(verbs.filter(namesABody).map((verb) => [verb.name, labelOf(verb)])).set(
    LINE,
    "says a line to …",
  );
  // A game may have dropped a verb since it was used.
  for (const { what } of pairs) if (!labels.has(what)) labels.set(what, what);

  const wordsOf = ({ other, what, content }: Listed): string => {
    if (typeof content === "string") return `tells ${nameOf(cast, other)}: "${content}"`;
    return content ? stepSentence(content, verbs, cast, { sees: [] }) : (labels.get(what) ?? what);
  };
  return {
    ...{ from, to: filter.to, count, pairs },
    kinds: [...labels].map(([what, label]) => ({ what, label })),
    people: busiest.map((id) => ({ id, name: nameOf(cast, id) })),
    left_out: involved - busiest.length,
    latest: listed.map((one) => ({ row: one.row, tick: one.tick, words: `${nameOf(cast, one.doer)} ${wordsOf(one)}` })),
  };
}

async function countDealings(sql: Sql, history: number, filter: SocietyFilter, most?: number): Promise<Found> {
  const { from, to, what, villager, other } = filter;
  // One more than `most` is read. If it is there, its tick may not have been read whole, and so is left out.
  // Shown that limit, a store with no statistics would sort the whole span. Behind a SELECT, it walks the index.
  const [found] = await sql<Found>(
    `WITH newest AS MATERIALIZED (
            SELECT d.* FROM lineage($1) past, LATERAL (
              SELECT tick, request, step, doer, other, coalesce(verb, '${LINE}') AS what FROM dealing
               WHERE history = past.history AND tick BETWEEN $2 AND least($3, to_tick)
               ORDER BY tick DESC LIMIT (SELECT $4::int + 1)) d
             ORDER BY tick DESC LIMIT $4::int + 1),
          span AS MATERIALIZED (SELECT CASE WHEN count(*) > $4::int THEN min(tick) + 1 ELSE $2 END AS first FROM newest),
          shown AS MATERIALIZED (SELECT * FROM newest WHERE tick >= (SELECT first FROM span) AND what = coalesce($5, what)),
          sums AS MATERIALIZED (SELECT doer AS by, other AS to, what, count(*) FROM shown GROUP BY 1, 2, 3),
          parts AS MATERIALIZED (SELECT id, sum(count) FROM sums s, LATERAL (VALUES (s.by), (s.to)) AS part (id) GROUP BY id),
          busiest AS MATERIALIZED (SELECT ARRAY (SELECT id FROM parts ORDER BY sum DESC, id LIMIT ${MOST_PEOPLE}) AS ids),
          listed AS MATERIALIZED (
            SELECT * FROM shown WHERE coalesce($6 IN (doer, other), true) AND coalesce($7 IN (doer, other), true)
             ORDER BY tick DESC, request DESC LIMIT ${MOST_LISTED})
     SELECT first AS from, (SELECT count(*) FROM shown), (SELECT count(*) FROM parts) AS involved,
            (SELECT coalesce(json_agg(id ORDER BY id), '[]') FROM unnest(ids) AS id) AS busiest,
            (SELECT coalesce(json_agg(s ORDER BY s.by, s.to, what), '[]') FROM sums s WHERE s.by = ANY (ids) AND s.to = ANY (ids)) AS pairs,
            (SELECT coalesce(json_agg(one ORDER BY tick DESC, row DESC), '[]') FROM (
               SELECT tick, doer, other, what, a.* FROM listed, LATERAL (
                 SELECT proposal AS row, coalesce(parsed -> 'steps' -> (step - 1), parsed -> 'words') AS content
                   FROM answer WHERE request = listed.request LIMIT 1) a) one) AS listed
       FROM span, busiest`,
    [history, from, to, most, what, villager, other],
  );
  return found as Found;
}

function namesABody({ args }: Verb): boolean {
  return Object.values(args).some(({ type }) => type === "body");
}

function labelOf(verb: Verb): string {
  return sentenceOf(verb, Object.fromEntries(Object.keys(verb.args).map((name) => [name, "…"])));
}
