import { closingAfter } from "../../base/closer.js";
import { whenAborted } from "../../base/wait.js";
import { readGame } from "../../config/config.js";
import { openPage, openPlanner } from "../../index.js";
import { remoteGame } from "../../serve/remote-world.js";
import { gameRoutes } from "../../serve/routes.js";
import { checkCanListen, DEFAULT_PORT } from "../../web/listen.js";
import type { Common, ModelFlags } from "../flags.js";
import { follow } from "../follow.js";
import { hint } from "../hint.js";
import { listeningFrom, type PageFlags } from "../page.js";
import { print } from "../print.js";
import { headline } from "../report-text.js";
import { interruption, openTerminal } from "../terminal.js";

interface Flags extends Common, ModelFlags, PageFlags {
  pace?: number;
  profile?: string;
  worker: boolean;
}

export default async function serve(flags: Flags, file: string): Promise<void> {
  const game = readGame(file);
  const { data, config, profile, pace, worker, port = DEFAULT_PORT } = flags;
  // A game connects to a fixed port, so one that is in use is an error here. `run` would pick another.
  const listening = listeningFrom({ ...flags, port });
  await checkCanListen(listening);

  const report = await closingAfter(async (closer) => {
    const terminal = closer.adopt(openTerminal());
    const { log } = terminal;
    const options = { ...terminal.choice(flags), data, env: process.env, config, profile, pace, worker, log };
    const planner = closer.adopt(await openPlanner(remoteGame(game), options));
    const signal = interruption();
    follow(planner, terminal);

    const page = closer.adopt(await openPage(planner, { ...listening, routes: gameRoutes(planner, game.verbs) }));
    log.info(`serving "${game.game}" from tick ${planner.tick} at ${page.address}`);
    await Promise.race([whenAborted(signal), whenAborted(planner.failed)]);
    planner.failed.throwIfAborted();
    // First, so that no boundary is answered after the last save.
    await page.close();
    return planner.finish("run");
  });
  print("", ...headline(report), "", `More: ${hint("report", flags)}`);
}
