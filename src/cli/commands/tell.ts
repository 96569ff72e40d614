import { toldApart } from "../../game/names.js";
import { nameOf } from "../../game/view.js";
import { tell as plant } from "../../run/tell.js";
import { readCast } from "../../store/tables/cast.js";
import type { Common } from "../flags.js";
import { print, printJson } from "../print.js";
import { findVillager, visit } from "../visit.js";

interface Flags extends Common {
  villager: string;
  weight?: number;
  about?: string[];
  json?: boolean;
}

export default function tell(flags: Flags, text: string): Promise<void> {
  return visit(flags, async (store) => {
    const idOf = async (name: string): Promise<number> => (await findVillager(store, name)).id;
    const character = await idOf(flags.villager);
    const about = flags.about && (await Promise.all(flags.about.map(idOf)));
    const told = await plant(store.sql, { character, text, weight: flags.weight, about });
    if (flags.json) return printJson(told);

    const cast = toldApart(await readCast(store.sql));
    const subjects = told.about.map((id) => nameOf(cast, id)).join(", ") || "nobody";
    print(
      `${nameOf(cast, character)} will remember it from the world's next tick, with weight ${told.weight}, as being about ${subjects}.`,
    );
  });
}
