import { relative } from "node:path";
import { closingAfter } from "../../base/closer.js";
import { SHIPPED_DAY } from "../../base/package.js";
import { whenAborted } from "../../base/wait.js";
import { openPage, openPlanner, type Status } from "../../index.js";
import { hasNoModel } from "../../run/status.js";
import { checkCanListen } from "../../web/listen.js";
import type { PageSource } from "../../web/source.js";
import type { Common, ModelFlags } from "../flags.js";
import { follow } from "../follow.js";
import { hint, invocation, typed } from "../hint.js";
import { listeningFrom, type PageFlags, pageLine } from "../page.js";
import { percent, print, printJson, rounded } from "../print.js";
import { headline } from "../report-text.js";
import { interruption, openTerminal } from "../terminal.js";
import { villageGame } from "../village.js";

const LIVE_EVERY_MS = 500;

interface Flags extends Common, ModelFlags, PageFlags {
  ticks?: number;
  villagers?: number;
  seed?: number;
  pace?: number | "max";
  lockstep?: boolean;
  profile?: string;
  page: boolean;
  worker: boolean;
  speech: boolean;
  reflection: boolean;
  json?: boolean;
}

export default async function run(flags: Flags): Promise<void> {
  const report = await closingAfter(async (closer) => {
    const terminal = closer.adopt(openTerminal());
    const { log } = terminal;
    const listening = flags.page ? listeningFrom(flags) : undefined;
    if (listening) {
      await checkCanListen(listening);
      // The page's modules load while the store opens in its own thread.
      setImmediate(() => import("../../web/dashboard.js"));
    }
    const planner = closer.adopt(
      await openPlanner(villageGame(flags.config, flags), {
        ...terminal.choice(flags),
        data: flags.data,
        env: process.env,
        config: flags.config,
        profile: flags.profile,
        pace: flags.pace === "max" ? null : flags.pace,
        lockstep: flags.lockstep,
        worker: flags.worker,
        talk: { speech: flags.speech && undefined, reflection: flags.reflection && undefined },
        log,
      }),
    );
    const signal = interruption();
    log.info(
      `${planner.tick === 0 ? "founded" : `resumed at tick ${planner.tick}`}: ${planner.world.cast().length} villagers`,
    );
    if (listening) {
      const day = async (): Promise<PageSource> => (await import("../playback-source.js")).playbackOfFile(SHIPPED_DAY);
      const page = closer.adopt(await openPage(planner, { ...listening, map: planner.world, day }));
      log.info(pageLine(page.address, listening));
    }

    // With --json, standard output holds the one object and nothing else.
    follow(planner, terminal, flags.json);
    let offered = false;
    const live = setInterval(() => {
      const status = planner.status();
      terminal.live(liveLine(status, flags.lockstep));
      if (offered || !hasNoModel(status.workers)) return;
      offered = true;
      log.info(dayLine());
    }, LIVE_EVERY_MS);
    closer.defer(() => clearInterval(live));

    await planner.clock.run(planner.world.tick, { ticks: flags.ticks, signal });
    void whenAborted(signal).then(() =>
      setTimeout(() => log.warn("still saving. Ctrl-C again gives up what is not yet saved."), 2000).unref(),
    );
    return planner.finish(flags.json ? "world" : "run");
  });

  if (flags.json) return printJson(report);
  print("", ...headline(report), "", `More: ${hint("report", flags)}`);
  if (report.failed_calls > 0) print(`Failed calls: ${hint("retry", flags)}`);
}

function dayLine(): string {
  return `Until a model is ready, watch a recorded day: ${invocation()} replay --watch ${typed(relative(".", SHIPPED_DAY))}`;
}

function liveLine(status: Status, lockstep = false): string {
  const { tick, queued, round, plan_ticks, horizon, on_plan_share, standings, trouble, keeps_up } = status;
  const waiting = standings.filter(({ state }) => state === "waiting" || state === "refused").length;
  const figures = [
    `tick ${tick}`,
    `queue ${queued} (+${waiting} waiting)`,
    `round ${rounded(round?.round_ticks)}, plan ${rounded(plan_ticks)} of ${horizon}`,
    `on plan ${percent(on_plan_share)}`,
  ];
  // The trouble has been logged whole, so here it is only named.
  const troubled = lockstep ? "held" : "on habit";
  const verdict = trouble ? [troubled] : keeps_up === null ? [] : [keeps_up ? "keeps up" : "behind"];
  return [...figures, ...verdict].join(" · ");
}
