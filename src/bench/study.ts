import { hash } from "node:crypto";
import { cpus } from "node:os";
import { closingAfter } from "../base/closer.js";
import type { Log } from "../base/log.js";
import { readSettings, type Settings } from "../config/config.js";
import type { Ticking } from "../game/world.js";
import type { Game, Report } from "../index.js";
import { type ModelChoice, modelOptionsOf } from "../library/options.js";
import type { Engine } from "../models/engine.js";
import type { Models, Pin } from "../models/model.js";
import { openModels } from "../models/source.js";
import type { Pair } from "./cases.js";
import { playerOf } from "./player.js";
import { type Sense, scoreSense } from "./sense.js";
import { runTrial } from "./trial.js";

export interface Contender {
  profile: string;
  model?: string;
  engine?: Engine;
  talk: boolean;
}

export interface Study<Founded> {
  contenders: readonly Contender[];
  /** With none, sense is not scored. */
  pairs: readonly Pair[];
  seeds: readonly number[];
  /** With 0, no world is run. */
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

export type BenchRun = Omit<Report, "periods" | "by_villager" | "workers" | "talk" | "model" | "whole_run"> &
  Stamp & { seed: number; talk: boolean; talk_costs: Report["talk"] };

export interface Findings {
  contender: Contender;
  stamp: Stamp;
  sense: Sense | null;
  runs: BenchRun[];
}

/** The sense score, and then a trial for each seed. Gives the findings in the order of the contenders. */
export async function runStudy<Founded>(study: Study<Founded>, watching: Watching): Promise<Findings[]> {
  const { seeds, ticks, config, choice } = study;
  const { signal, log } = watching;
  const findings = await examine(study, watching);
  const options = findings.map(({ contender: { profile, engine, talk }, stamp: { model } }) => ({
    ...{ ...choice, config, log, profile, engine, model },
    talk: { speech: talk, reflection: talk },
  }));

  let ticked = 0;
  let estimated = false;
  const onTick = (): void => watching.progress("running", ++ticked / (ticks * seeds.length * findings.length));
  const onLap = (rounds: (number | undefined)[]): void => {
    if (!estimated) watching.firstEstimate(rounds);
    estimated = true;
  };
  for (const seed of ticks > 0 ? seeds : []) {
    const reports = await runTrial(study.game(seed), options, ticks, { signal, onTick, onLap });
    for (const [index, { contender, stamp, runs }] of findings.entries()) {
      const {
        periods: _p,
        by_villager: _v,
        workers: _w,
        talk: talk_costs,
        whole_run,
        ...figures
      } = reports[index] as Report;
      // A trial is judged on all its ticks, and not on how it ended.
      const overall = { ...whole_run, round_ticks: whole_run.round?.round_ticks ?? null };
      runs.push({ ...figures, ...overall, ...stamp, seed, talk: contender.talk, talk_costs });
    }
  }
  return findings;
}

/** Loads each contender's model, stamps it and scores its sense. All are closed again before a trial loads its own. */
function examine<Founded>(study: Study<Founded>, { signal, progress }: Watching): Promise<Findings[]> {
  const { contenders, pairs, config, choice } = study;
  const game = study.game(0);
  const entries = contenders.map((contender) => ({
    contender,
    settings: readSettings(config, contender.profile, game),
  }));
  return closingAfter(async (closer) => {
    const loaded = new Map<string, Models>();
    const entrants: (Findings & { models: Models })[] = [];
    for (const { contender, settings } of entries) {
      // Left to themselves, two engines could each settle on another model.
      const model = contender.model ?? entrants[0]?.stamp.model;
      const { profile, engine } = contender;
      const key = JSON.stringify([profile, engine, contender.model]);
      const models =
        loaded.get(key) ??
        (await closer.adopt(openModels(modelOptionsOf({ ...choice, config, engine, model }, settings))).ready(signal));
      loaded.set(key, models);
      const config_sha256 = hash("sha256", JSON.stringify([settings, game.replays?.foundedOn(undefined)]));
      const stamp = { ...(await stampOf(models, settings, signal)), config_sha256 };
      entrants.push({ contender, models, stamp, sense: null, runs: [] });
    }

    // Talk changes nothing in how a plan is chosen.
    const scored = entrants.filter(({ contender }) => pairs.length > 0 && !contender.talk);
    const players = scored.map(({ models, contender }) => playerOf(models, config, contender.profile, signal));
    const senses = await scoreSense(players, pairs, (part) => progress("scoring sense", part));
    for (const [index, entrant] of scored.entries()) entrant.sense = senses[index] as Sense;
    return entrants.map(({ models: _models, ...found }) => found);
  });
}

async function stampOf(
  { generator, processor }: Models,
  { profile: { context } }: Settings,
  signal: AbortSignal,
): Promise<Omit<Stamp, "config_sha256">> {
  // A server tells where a model runs only once a call has loaded it.
  await generator.generate({ prompt: "Hello.", limit: 1, context, temperature: 0, seed: 0, thinking: 0 }, signal);
  const { name: model, ...pin } = generator.pin;
  return { model, ...pin, processor: `${await processor()}; this host: ${cpus().length} × ${cpus()[0]?.model.trim()}` };
}
