import type { EventEmitter } from "node:events";
import type { BodyId } from "../game/verbs.js";
import type { PlannerEvents } from "../run/planner.js";
import type { Sql } from "../store/sql.js";
import { submitAct } from "../store/tables/act.js";
import type { Answered } from "./shapes.js";

/** Whoever talks to characters from the page. */
export interface Visitor {
  /** Resolves with the reply, or with why there is none. */
  say(hearer: BodyId, words: string): Promise<Answered>;
  close(): void;
}

export function openVisitor(events: EventEmitter<PlannerEvents>, sql: Sql): Visitor {
  const waiting = new Set<{ hearer: BodyId; words: string; resolve(answered: Answered): void }>();

  const onVisited = (...[hearer, words, outcome]: PlannerEvents["visited"]): void => {
    const oldest = [...waiting].find((one) => one.hearer === hearer && one.words === words);
    if (oldest && waiting.delete(oldest)) oldest.resolve({ reply: null, why: null, ...outcome });
  };
  const giveUp = (why: string): void => {
    for (const { resolve } of waiting) resolve({ reply: null, why });
    waiting.clear();
  };
  const onHistory = (): void => giveUp("a saved game was loaded, or a new one started");
  events.on("visited", onVisited).on("history", onHistory);

  return {
    say: (hearer, words) =>
      new Promise((resolve, reject) => {
        const talk = { hearer, words, resolve };
        waiting.add(talk);
        submitAct(sql, { kind: "visit", hearer, words }).catch((error) => {
          waiting.delete(talk);
          reject(error);
        });
      }),
    close: () => {
      events.off("visited", onVisited).off("history", onHistory);
      giveUp("the run has stopped");
    },
  };
}
