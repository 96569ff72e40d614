import { hash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Fault } from "../base/errors.js";
import { shipped } from "../base/package.js";
import { isLeased } from "./lease.js";
import type { Sql } from "./sql.js";

/** Applies the migrations that this database lacks. Call it in a transaction: then a kill leaves all or none. */
export async function migrate(sql: Sql, folder: string = shipped("migrations")): Promise<void> {
  await sql("SELECT pg_advisory_xact_lock(hashtext('firstlight migrations'))");
  await sql("CREATE TABLE IF NOT EXISTS migration (file text PRIMARY KEY, sha256 text NOT NULL)");
  const applied = await sql<{ file: string; sha256: string }>("SELECT file, sha256 FROM migration");
  const files = readdirSync(folder)
    .filter((file) => /^\d{4}_.*\.sql$/.test(file))
    .sort();

  const unknown = applied.find(({ file }) => !files.includes(file));
  if (unknown)
    throw new Fault(`this database is from a newer release: it has migration ${unknown.file}. Upgrade Firstlight.`);

  for (const file of files) {
    const text = readFileSync(join(folder, file), "utf8");
    const sha256 = hash("sha256", text);
    const before = applied.find((row) => row.file === file);
    if (before?.sha256 === sha256) continue;
    if (before)
      throw new Fault(`migration ${file} was edited after it ran here. Restore it, and put the change in a new file.`);
    if (await isLeased(sql))
      throw new Fault("an older release is running this world. Use that release here, or stop the run and upgrade it.");
    await sql(text);
    await sql("INSERT INTO migration VALUES ($1, $2)", [file, sha256]);
  }
}
