import { hash } from "node:crypto";
import { cpus } from "node:os";
import { closingAfter } from "../base/closer.js";
import type { Log } from "../base/log.js";
import type { Settings } from "../config/config.js";
import { readModels, readSettings } from "../config/config.js";
import type { Ticking } from "../game/world.js";
import type { Game, Report } from "../index.js";
import type { ModelChoice } from "../library/options.js";
import type { Pin } from "../models/model.js";
import { openModels } from "../models/source.js";
import { runTrial } from "./trial.js";

export interface Contender {
  profile: string;
  model?: string;
  talk: boolean;
}

export interface Study<Founded> {
  contenders: readonly Contender[];
  seeds: readonly number[];
  ticks: number;
  config: string | undefined;
  choice: ModelChoice;
  game(seed: number): Game<Ticking, Founded>;
}

export interface Watching {
  signal: AbortSignal;
  log: Log;
  progress(task: string, part: number): void;
  firstEstimate(rounds: (number | undefined)[]): void;
}

/** What a figure was measured on. */
export interface Stamp extends Omit<Pin, "name"> {
  model: string;
  processor: string;
  config_sha256: string;
}

export type BenchRun = Omit<Report, "periods" | "by_villager" | "workers" | "talk" | "model"> &
  Stamp & { seed: number; talk: boolean; talk_costs: Report["talk"] };

export interface Findings {
  contender: Contender;
  runs: BenchRun[];
}

/** A trial for each seed. Gives the findings in the order of the contenders. */
export async function runStudy<Founded>(study: Study<Founded>, watching: Watching): Promise<Findings[]> {
  const { contenders, seeds, ticks, config, choice } = study;
  const { signal, log } = watching;
  const game = study.game(0);
  const allSettings = contenders.map(({ profile }) => readSettings(config, profile, game));
  const options = contenders.map(({ profile, model, talk }) => ({
    ...choice,
    config,
    log,
    profile,
    model,
    talk: { speech: talk, reflection: talk },
  }));

  const trials: Report[][] = [];
  let ticked = 0;
  for (const seed of seeds) {
    const onTick = (): void => watching.progress("running", ++ticked / (ticks * seeds.length * contenders.length));
    let estimated = trials.length > 0;
    const onLap = (rounds: (number | undefined)[]): void => {
      if (!estimated) watching.firstEstimate(rounds);
      estimated = true;
    };
    trials.push(await runTrial(study.game(seed), options, ticks, { signal, onTick, onLap }));
  }

  const findings: Findings[] = [];
  for (const [index, contender] of contenders.entries()) {
    const settings = allSettings[index] as Settings;
    await closingAfter(async (closer) => {
      const source = closer.adopt(
        openModels({
          ...choice,
          model: contender.model,
          profileEngine: settings.profile.engine,
          newEngine: settings.profile.new_engine,
          config: readModels(config),
          env: process.env,
        }),
      );
      const models = await source.ready(signal);
      const { name: model, ...pin } = models.generator.pin;
      const stamp = {
        model,
        ...pin,
        processor: `${await models.processor()}; this host: ${cpus().length} × ${cpus()[0]?.model.trim()}`,
        config_sha256: hash("sha256", JSON.stringify([settings, game.replays?.foundedOn(undefined)])),
      };
      const runs = trials.map((reports, trial) => {
        const { periods: _p, by_villager: _v, workers: _w, talk: talk_costs, ...figures } = reports[index] as Report;
        return { ...figures, ...stamp, seed: seeds[trial] as number, talk: contender.talk, talk_costs };
      });
      findings.push({ contender, runs });
    });
  }
  return findings;
}
