import { existsSync, readdirSync, statSync } from "node:fs";
import { closingAfter } from "../../base/closer.js";
import { Misuse } from "../../base/errors.js";
import { cutAtSave, cutByReplay } from "../../recording/fork.js";
import { recordingOf } from "../../recording/recording.js";
import type { Founding } from "../../run/founding.js";
import { findSlot } from "../../run/slots.js";
import { VILLAGE } from "../../sim/game.js";
import { type Cut, copyPast } from "../../store/copy-past.js";
import { databaseIn } from "../../store/embedded/host.js";
import { lastRequestBy } from "../../store/queries/history.js";
import { openStore, type Store } from "../../store/store.js";
import { readWaitingActs } from "../../store/tables/act.js";
import { findWorld, readWorld, type WorldRow } from "../../store/tables/world.js";
import type { Common } from "../flags.js";
import { hint } from "../hint.js";
import { bar, percent, print, printJson } from "../print.js";
import { withProgress } from "../recorded.js";
import { openTerminal, type Terminal } from "../terminal.js";
import { villageToReplay } from "../village.js";
import { visit } from "../visit.js";

interface Flags extends Common {
  to: string;
  at?: number;
  slot?: string;
  json?: boolean;
}

export default function fork(flags: Flags): Promise<void> {
  const { to } = flags;
  return visit(flags, async (source, closer) => {
    await mustBeFree(to);
    const terminal = closer.adopt(openTerminal());
    const world = await readWorld(source);
    const cut = await cutOf(source, world, flags, terminal);
    const target = closer.adopt(await openStore({ data: to }, "run"));
    // In one transaction, so that a kill leaves a store with no world, which the same command can fill.
    await target.transaction((sql) =>
      copyPast(source.sql, sql, { founding: world.founding, cut }, (share) =>
        terminal.live(`${bar(share, 30)} ${percent(share)} copied`),
      ),
    );
    terminal.close();

    const { tick, state_sha256 } = cut;
    if (flags.json) return printJson({ to, tick, state_sha256 });
    print(`Forked at tick ${tick} into ${to}, with the state hash ${state_sha256}.`);
    if (isVillage(world)) print(`Go on from there with: ${hint("run --lockstep", { ...flags, data: to })}`);
  });
}

function isVillage({ founding }: WorldRow): boolean {
  return (founding as Founding).game === VILLAGE;
}

async function mustBeFree(to: string): Promise<void> {
  if (existsSync(databaseIn(to))) {
    const world = await closingAfter(async (closer) =>
      findWorld(closer.adopt(await openStore({ data: to }, "visit")).sql),
    );
    if (world) throw new Misuse(`there is a world in ${to} already. Pass another --to.`);
  } else if (existsSync(to)) {
    // A kill while the store was being made leaves only its lock and a draft.
    const isEmpty = statSync(to).isDirectory() && readdirSync(to).every((name) => /^(lock|postgres\.new)$/.test(name));
    if (!isEmpty) throw new Misuse(`${to} is not an empty folder. Pass --to a new one.`);
  }
}

async function cutOf(store: Store, world: WorldRow, { at, slot }: Flags, terminal: Terminal): Promise<Cut> {
  if (slot !== undefined) return cutAtSave(await findSlot(store.sql, slot));
  if (at === undefined || at === world.tick)
    return cutAtSave({ ...world, acts: (await readWaitingActs(store.sql)).map(({ act }) => act) });
  if (at > world.tick) throw new Misuse(`--at ${at} has not happened: the world is at tick ${world.tick}.`);
  if (!isVillage(world))
    throw new Misuse("only the village can be run again to an earlier tick. Fork from a --slot, or leave out --at.");
  const recording = withProgress(await recordingOf(store, { withCalls: true }), terminal);
  return cutByReplay(recording, villageToReplay(recording), {
    tick: at,
    lastRequest: await lastRequestBy(store.sql, at),
  });
}
