import { isDeepStrictEqual } from "node:util";
import { Misuse } from "../base/errors.js";
import type { ScheduleSettings } from "../schedule/settings.js";

/**
 * The settings that a world was created with. With the tick at which each row was adopted, they decide its whole
 * history.
 */
export interface Founding {
  game: string;
  /** The version of the game's rules. Raise it with any change that would make an old run replay differently. */
  rules: number;
  /** The game's own settings. Null for a game with no `replays`, whose law may then change between runs. */
  world: unknown;
  script: Pick<ScheduleSettings, "law" | "weights">;
}

/**
 * Chooses between the stored founding and the one that the config gives now. Throws, naming the key, if a locked
 * setting was edited, under any version of the rules. A game whose defaults have changed keeps the old in `foundedOn`.
 */
export function settleFounding(wanted: Founding, stored: Founding | undefined, where: string): Founding {
  if (!stored) return wanted;
  if (stored.game !== wanted.game) {
    throw new Misuse(
      `the world in ${where} belongs to the game "${stored.game}", not "${wanted.game}". Pass another --data.`,
    );
  }
  if (stored.world === null) return wanted;
  const locked = ({ script }: Founding): unknown => ({ ...script, law: lockedPartOf(script.law) });
  const edit =
    firstDifference(stored.world, asStored(wanted.world), []) ??
    firstDifference(asStored(locked(stored)), asStored(locked(wanted)), []);
  if (!edit) return { ...stored, script: wanted.script };
  throw new Misuse(
    `the world in ${where} was founded with ${edit}. Put it back, or found a new world with another --data.`,
  );
}

/** A verb's wording, and the length of its stride, shape only what is offered. A replay depends on neither. */
function lockedPartOf(law: Founding["script"]["law"]): object {
  return { ...law, verbs: law.verbs.map(({ does: _does, sentence: _sentence, covers: _covers, ...locked }) => locked) };
}

function asStored(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value));
}

function firstDifference(was: unknown, now: unknown, path: string[]): string | undefined {
  if (isDeepStrictEqual(was, now)) return undefined;
  if (!isBranch(was) || !isBranch(now))
    return `${path.join(".") || "settings"} = ${brief(was)}, and that is now ${brief(now)}`;
  const key = Object.keys({ ...was, ...now }).find((name) => !isDeepStrictEqual(was[name], now[name])) ?? "";
  return firstDifference(was[key], now[key], [...path, key]);
}

function isBranch(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

function brief(value: unknown): string {
  const text = JSON.stringify(value) ?? "nothing";
  return text.length > 60 ? `${text.slice(0, 60)}…` : text;
}
