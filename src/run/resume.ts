import { type Agenda, emptyAgenda } from "../dispatch/asking.js";
import { openingStage } from "../dispatch/stage.js";
import type { World } from "../law/world.js";
import { RELEASE } from "../package.js";
import { addRun, type NewRun } from "../store/run.js";
import type { Store } from "../store/store.js";
import { enrol } from "../store/villager.js";
import { claimWorld, diskBytes, type WorldRow, writeWorld } from "../store/world.js";
import type { Founding } from "./founding.js";
import type { Resumed } from "./planner.js";
import { type State, sealState } from "./state.js";

export function stateOf(stored: WorldRow | undefined): State {
  return stored ? JSON.parse(stored.state) : { stage: openingStage() };
}

/** Founds the world or takes it over, in one transaction, so that a kill leaves a whole world or none. */
export async function beginRun(
  store: Store,
  stored: WorldRow | undefined,
  founding: Founding,
  world: World,
  settings: Omit<NewRun, "from_tick" | "release" | "disk_bytes">,
): Promise<Resumed & { key: string }> {
  const { stage } = stateOf(stored);
  const before = (stored?.asking as Agenda | undefined) ?? emptyAgenda();
  // A run begins with a wave, which is the backfill if the embedder is new.
  const agenda = { ...before, wave: { open: before.wave.open } };
  const saves = stored?.saves ?? 0;
  return store.transaction(async (sql) => {
    const run = await addRun(sql, {
      ...settings,
      from_tick: stage.tick,
      release: RELEASE,
      disk_bytes: await diskBytes(sql),
    });
    const key = await claimWorld(sql, { founding, queue: store.queue }, run, saves);
    await enrol(sql, world.cast());
    await writeWorld(sql, {
      run,
      saves: saves + 1,
      tick: stage.tick,
      asking: agenda,
      castChanged: true,
      ...sealState(stage, world),
    });
    return { key, run, saves: saves + 1, stage, agenda };
  });
}
