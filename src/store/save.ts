import type { Character } from "../law/view.js";
import type { NewMemory } from "../law/world.js";
import { type Adoption, appendAdoptions } from "./adoption.js";
import { appendMemories } from "./memory.js";
import { clearNews, type News } from "./pending.js";
import { appendStepRefusal, type ProposalRow, type StepRefusal } from "./proposal.js";
import { addRequests, type Request } from "./request.js";
import type { Sql } from "./sql.js";
import { type Counted, writeCounted } from "./tally.js";
import { enrol } from "./villager.js";
import { addCheckpoint, type WorldSave, writeWorld } from "./world.js";

/** What the boundaries since the last save have left to be written. */
export interface Unsaved {
  joined: Character[];
  memories: (NewMemory & { id: number; tick: number })[];
  adoptions: Adoption[];
  refusals: StepRefusal[];
  requests: Request[];
  news: Pick<News, "request" | "ending">[];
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
  if (castChanged) await enrol(sql, save.joined);
  if (save.checkpoint) await addCheckpoint(sql, save.world);
  await appendMemories(sql, save.memories);
  await appendAdoptions(sql, save.adoptions);
  await addRequests(sql, save.requests);
  await clearNews(sql, save.news);
  await writeCounted(sql, save.world.run, save.counted);
  const rows: ProposalRow[] = [];
  for (const refusal of save.refusals) rows.push(await appendStepRefusal(sql, refusal));
  return rows;
}
