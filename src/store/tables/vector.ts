import pgvector from "pgvector";
import type { Sql } from "../sql.js";

export interface Text {
  purpose: "memory" | "question";
  text: string;
}

export interface TextVector extends Text {
  values: Float32Array;
}

/** SQL for a row's vector in pgvector's binary form. An older release wrote `v`. */
const BYTES = "vector_send(coalesce(v, half::vector))";

/** Stores them in half precision, and gives them as they will be read, so that a restart changes no ranking. */
export async function storeVectors(
  sql: Sql,
  pin: { name: string; digest: string },
  given: readonly TextVector[],
): Promise<TextVector[]> {
  const vectors = given.map((one) => ({ ...one, values: inHalfPrecision(one.values) }));
  await sql(
    `INSERT INTO text_vector (digest, model, purpose, text, half) SELECT $1, $2, purpose, text, v::halfvec
       FROM unnest($3::text[], $4::text[], $5::text[]) AS given (purpose, text, v) ORDER BY purpose, text
     ON CONFLICT DO NOTHING`,
    [
      pin.digest,
      pin.name,
      vectors.map(({ purpose }) => purpose),
      vectors.map(({ text }) => text),
      // Five digits bring a float16 back exactly.
      vectors.map(({ values }) => pgvector.toSql(Array.from(values, (value) => Number(value.toPrecision(5))))),
    ],
  );
  return vectors;
}

/** It is given length 1 first, which changes no cosine, and brings any embedder's numbers into a float16's range. */
function inHalfPrecision(values: Float32Array): Float32Array {
  const length = Math.hypot(...values) || 1;
  return values.map((value) => Math.f16round(value / length));
}

/** Those of these texts that have a vector under this digest. */
export async function readVectors(sql: Sql, digest: string, texts: readonly Text[]): Promise<TextVector[]> {
  const rows = await sql<Text & { bytes: Buffer }>(
    `SELECT purpose, text, found.bytes FROM unnest($2::text[], $3::text[]) AS wanted (purpose, text),
     LATERAL (SELECT ${BYTES} AS bytes FROM text_vector t
               WHERE t.digest = $1 AND t.purpose = wanted.purpose AND t.text = wanted.text LIMIT 1) found`,
    [digest, texts.map(({ purpose }) => purpose), texts.map(({ text }) => text)],
  );
  return rows.map(({ bytes, ...text }) => ({ ...text, values: valuesOf(bytes) }));
}

/** A repeatable pseudo-random sample of the stored vectors. */
export async function sampleVectors(
  sql: Sql,
  digest: string,
  purpose: Text["purpose"],
  most: number,
): Promise<Float32Array[]> {
  const rows = await sql<{ bytes: Buffer }>(
    `SELECT ${BYTES} AS bytes FROM text_vector WHERE digest = $1 AND purpose = $2 AND text IN (
       SELECT text FROM text_vector WHERE digest = $1 AND purpose = $2 ORDER BY hashtext(text) LIMIT $3)`,
    [digest, purpose, most],
  );
  return rows.map(({ bytes }) => valuesOf(bytes));
}

/**
 * pgvector's binary form, which reads several times faster than its text: four bytes of header, then big-endian floats.
 */
function valuesOf(bytes: Buffer): Float32Array {
  return new Float32Array(new Uint8Array(bytes.swap32().subarray(4)).buffer);
}

/** The texts of the memories in `(after, upTo]` that have no vector under this digest. */
export function unembedded(sql: Sql, digest: string, after: number, upTo: number): Promise<Text[]> {
  return sql(
    `SELECT 'memory' AS purpose, text FROM (SELECT DISTINCT text FROM memory WHERE id > $2 AND id <= $3) m
      WHERE (SELECT 1 FROM text_vector t WHERE t.digest = $1 AND t.purpose = 'memory' AND t.text = m.text) IS NULL`,
    [digest, after, upTo],
  );
}

export async function embeddedThrough(sql: Sql, digest: string): Promise<number> {
  const [mark] = await sql<{ memory: number }>("SELECT memory FROM embedded WHERE digest = $1", [digest]);
  return mark?.memory ?? 0;
}

export async function markEmbedded(sql: Sql, digest: string, memory: number): Promise<void> {
  await sql(
    "INSERT INTO embedded VALUES ($1, $2) ON CONFLICT (digest) DO UPDATE SET memory = greatest(embedded.memory, $2)",
    [digest, memory],
  );
}
