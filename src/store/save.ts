import type { RecordedAct } from "../game/outside.js";
import type { Character } from "../game/view.js";
import type { Request, RequestResult } from "../law/request.js";
import type { Dealing } from "../schedule/dealings.js";
import type { LateRefusal, NumberedMemory } from "../schedule/plans.js";
import type { Sql } from "./sql.js";
import { appendActs, type WaitingAct } from "./tables/act.js";
import { saveCast } from "./tables/cast.js";
import { appendDealings } from "./tables/dealing.js";
import { appendMemories } from "./tables/memory.js";
import { clearResults } from "./tables/pending.js";
import { appendStepRefusal, type ProposalRow } from "./tables/proposal.js";
import { type Adoption, addRequests, appendAdoptions } from "./tables/request.js";
import { type Counted, writeCounted } from "./tables/tally.js";
import { addCheckpoint, type WorldSave, writeWorld } from "./tables/world.js";

/** What the boundaries since the last save have left to be written. */
export interface Unsaved {
  /** For each boundary that had any: those who joined, or whose name or persona changed. */
  cast: { tick: number; joined: Character[] }[];
  acts: (WaitingAct & RecordedAct)[];
  memories: NumberedMemory[];
  adoptions: Adoption[];
  dealings: Dealing[];
  refusals: LateRefusal[];
  requests: Request[];
  results: Pick<RequestResult, "id" | "ending">[];
}

export interface Save extends Unsaved {
  world: Omit<WorldSave, "castChanged">;
  checkpoint: boolean;
  counted: Counted;
}

export function nothingUnsaved(): Unsaved {
  return { cast: [], acts: [], memories: [], adoptions: [], dealings: [], refusals: [], requests: [], results: [] };
}

export interface Written {
  /** The rows of the steps that were refused. */
  rows: ProposalRow[];
  /** How many characters of a large state had changed. */
  changed: number;
}

/** Call it in a transaction. It is idempotent. */
export async function writeSave(sql: Sql, save: Save): Promise<Written> {
  const castChanged = save.cast.length > 0;
  const changed = await writeWorld(sql, { ...save.world, castChanged });
  if (changed === undefined) return { rows: [], changed: 0 };
  for (const { tick, joined } of save.cast) await saveCast(sql, joined, tick);
  if (save.checkpoint) await addCheckpoint(sql, save.world);
  await appendActs(sql, save.acts);
  await appendMemories(sql, save.memories);
  await appendAdoptions(sql, save.adoptions);
  await appendDealings(sql, save.dealings);
  await addRequests(sql, save.requests);
  await clearResults(sql, save.results);
  await writeCounted(sql, save.world.run, save.counted);
  const rows: ProposalRow[] = [];
  for (const refusal of save.refusals) rows.push(await appendStepRefusal(sql, refusal));
  return { rows, changed };
}
