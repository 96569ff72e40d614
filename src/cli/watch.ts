import { existsSync } from "node:fs";
import { closingAfter } from "../base/closer.js";
import { SHIPPED_DAY } from "../base/package.js";
import { whenAborted } from "../base/wait.js";
import { placeFrom } from "../config/environment.js";
import { databaseIn } from "../store/embedded/host.js";
import { openStore, type Store } from "../store/store.js";
import { findWorld } from "../store/tables/world.js";
import { openDashboard } from "../web/dashboard.js";
import { checkCanListen } from "../web/listen.js";
import type { Common } from "./flags.js";
import { listeningFrom, type PageFlags, pageLine } from "./page.js";
import { playbackOfFile, playbackOfStore } from "./playback-source.js";
import { interruption, openTerminal } from "./terminal.js";

/** Plays a file on the page or, with none, the stored world or, with none of that either, the shipped day. */
export function watch(flags: Common & PageFlags, file: string | undefined): Promise<void> {
  return closingAfter(async (closer) => {
    const { log } = closer.adopt(openTerminal());
    const listening = listeningFrom(flags);
    await checkCanListen(listening);
    const signal = interruption();

    const store = file === undefined ? await storedWorld(flags) : undefined;
    if (store) closer.adopt(store);
    log.info(`opening ${store?.where ?? file ?? "the shipped day"}: a recording, for which no model is asked`);
    const source = await Promise.race([
      store ? playbackOfStore(store) : playbackOfFile(file ?? SHIPPED_DAY),
      whenAborted(signal),
    ]);
    if (!source) return;
    log.info(pageLine(closer.adopt(await openDashboard(source, listening)).address, listening));
    await whenAborted(signal);
  });
}

async function storedWorld({ data }: Common): Promise<Store | undefined> {
  const place = placeFrom(data, process.env);
  if (!place.databaseUrl && !existsSync(databaseIn(place.data))) return undefined;
  const store = await openStore(place, "visit");
  if (await findWorld(store.sql)) return store;
  await store.close();
  return undefined;
}
