import type { Character } from "../game/view.js";
import type { NewMemory } from "../game/world.js";
import type { Sql } from "./sql.js";
import { saveCast } from "./tables/cast.js";
import { appendMemories } from "./tables/memory.js";
import { clearResults, type RequestResult } from "./tables/pending.js";
import { appendStepRefusal, type ProposalRow, type StepRefusal } from "./tables/proposal.js";
import { type Adoption, addRequests, appendAdoptions, type Request } from "./tables/request.js";
import { type Counted, writeCounted } from "./tables/tally.js";
import { addCheckpoint, type WorldSave, writeWorld } from "./tables/world.js";

/** What the boundaries since the last save have left to be written. */
export interface Unsaved {
  joined: Character[];
  memories: (NewMemory & { id: number; tick: number })[];
  adoptions: Adoption[];
  refusals: StepRefusal[];
  requests: Request[];
  news: Pick<RequestResult, "request" | "ending">[];
}

export interface Save extends Unsaved {
  world: Omit<WorldSave, "castChanged">;
  checkpoint: boolean;
  counted: Counted;
}

export function nothingUnsaved(): Unsaved {
  return { joined: [], memories: [], adoptions: [], refusals: [], requests: [], news: [] };
}

/** Call it in a transaction. It is safe to repeat, and gives the rows of the steps that were refused. */
export async function writeSave(sql: Sql, save: Save): Promise<ProposalRow[]> {
  const castChanged = save.joined.length > 0;
  if (!(await writeWorld(sql, { ...save.world, castChanged }))) return [];
  if (castChanged) await saveCast(sql, save.joined);
  if (save.checkpoint) await addCheckpoint(sql, save.world);
  await appendMemories(sql, save.memories);
  await appendAdoptions(sql, save.adoptions);
  await addRequests(sql, save.requests);
  await clearResults(sql, save.news);
  await writeCounted(sql, save.world.run, save.counted);
  const rows: ProposalRow[] = [];
  for (const refusal of save.refusals) rows.push(await appendStepRefusal(sql, refusal));
  return rows;
}
