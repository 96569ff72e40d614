import { Misuse } from "../base/errors.js";
import { checked } from "../base/validate.js";
import type { Telling } from "../game/outside.js";
import * as shapes from "../game/schemas.js";
import { subjectsOf } from "../law/words.js";
import { URGENT_WEIGHT } from "../mind/shown.js";
import type { Sql } from "../store/sql.js";
import { submitAct } from "../store/tables/act.js";
import { readCast } from "../store/tables/cast.js";

/** Leaves a memory for the world's next boundary to plant. Gives it back with its defaults filled in. */
export async function tell(sql: Sql, telling: Telling): Promise<Required<Telling>> {
  const { character, text, weight = URGENT_WEIGHT, about: given } = checked(shapes.telling, telling, "the memory");
  const cast = await readCast(sql);
  const about = [...new Set(given ?? subjectsOf(text, cast).filter((id) => id !== character))];
  const stranger = [character, ...about].find((id) => !cast.some((member) => member.id === id));
  if (stranger !== undefined) throw new Misuse(`the memory: ${stranger} has never been in the cast.`);
  const told = { character, text, weight, about };
  await submitAct(sql, { kind: "memory", memory: { ...told, kind: "saw" } });
  return told;
}
