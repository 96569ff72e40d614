import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Closer, closingAfter } from "../../base/closer.js";
import { Fault, messageOf } from "../../base/errors.js";
import { readSettings } from "../../config/config.js";
import { placeFrom } from "../../config/environment.js";
import { answer } from "../../jobs/answer.js";
import { startMeter } from "../../jobs/meter.js";
import { openBroker } from "../../jobs/queue.js";
import { readPlan } from "../../law/forms/object.js";
import { isRefusal } from "../../law/verdict.js";
import { modelOptionsOf } from "../../library/options.js";
import { compose } from "../../mind/prompt.js";
import type { Models } from "../../models/model.js";
import { openModels } from "../../models/source.js";
import { databaseIn } from "../../store/embedded/host.js";
import { openStore, type Place, type Store } from "../../store/store.js";
import type { Common, ModelFlags } from "../flags.js";
import { clipped, printJson } from "../print.js";
import { interruption, openTerminal, type Terminal } from "../terminal.js";
import { villageGame } from "../village.js";

type Flags = Common & ModelFlags & { profile?: string; json?: boolean };

/** Runs one check. Its result, or the message of what it throws, is the finding. Says whether it passed. */
type Check = (name: string, examine: () => Promise<string> | string) => Promise<boolean>;

export default async function doctor(flags: Flags): Promise<void> {
  const findings: { check: string; ok: boolean; finding: string }[] = [];
  await closingAfter(async (closer) => {
    const terminal = closer.adopt(openTerminal());
    const check: Check = async (name, examine) => {
      const found = await Promise.resolve()
        .then(examine)
        .then(
          (finding) => ({ ok: true, finding }),
          (error) => ({ ok: false, finding: messageOf(error) }),
        );
      findings.push({ check: name, ...found });
      if (!flags.json) terminal.print(`${found.ok ? "ok  " : "FAIL"} ${name.padEnd(9)} ${found.finding}`);
      return found.ok;
    };
    await check("node", nodeVersion);
    await checkStore(check, placeFrom(flags.data, process.env), terminal, closer);
    await checkModels(check, flags, terminal, closer);
  });
  const ok = findings.every((finding) => finding.ok);
  if (flags.json) printJson({ ok, findings });
  if (!ok) process.exitCode = 1;
}

function nodeVersion(): string {
  if (Number.parseInt(process.versions.node, 10) >= 26) return process.version;
  throw new Fault(`${process.version} is too old. Install Node 26 or later.`);
}

async function checkStore(check: Check, place: Place, { log }: Terminal, closer: Closer): Promise<void> {
  let store!: Store;
  const opened = await check("store", async () => {
    const unfounded = !place.databaseUrl && !existsSync(databaseIn(place.data));
    const scratch = unfounded ? mkdtempSync(join(tmpdir(), "firstlight-doctor-")) : undefined;
    if (scratch) closer.defer(() => rmSync(scratch, { recursive: true, force: true }));
    store = closer.adopt(await openStore({ ...place, data: scratch ?? place.data }, scratch ? "run" : "visit"));
    const [server] = await store.sql<{ server_version: string }>("SHOW server_version");
    return `${scratch ? `no world in ${place.data} yet, so tried in a scratch folder` : store.where} (Postgres ${server?.server_version})`;
  });
  if (!opened) return;
  await check("pgvector", async () => {
    const [extension] = await store.sql<{ extversion: string }>(
      "SELECT extversion, '[1]'::vector FROM pg_extension WHERE extname = 'vector'",
    );
    return `version ${extension?.extversion}`;
  });
  await check("queue", async () => {
    const { redis, queue } = closer.adopt(await openBroker(store, place.redisUrl, log));
    if (!redis)
      return queue("firstlight-doctor")
        .count()
        .then(() => "BullMQ on Postgres");
    const policy = /maxmemory_policy:(\S+)/.exec(await redis.info("memory"))?.[1];
    if (policy === "noeviction") return "BullMQ on Redis, which evicts nothing";
    throw new Fault(`Redis's eviction policy is ${policy}, so it may drop jobs. Set maxmemory-policy to noeviction.`);
  });
}

async function checkModels(check: Check, flags: Flags, terminal: Terminal, closer: Closer): Promise<void> {
  const signal = interruption();
  const game = villageGame(flags.config, {});
  const settings = readSettings(flags.config, flags.profile ?? "default", game);
  const source = closer.adopt(
    openModels(modelOptionsOf({ ...terminal.choice(flags), config: flags.config }, settings)),
  );
  let models!: Models;
  const ready = await check("server", async () => {
    models = await source.ready(signal);
    const { generator, embedder } = models;
    const elsewhere = embedder.pin.server === generator.pin.server ? "" : ` (${embedder.pin.server})`;
    const processor = await models.processor();
    const on = processor === "unknown" ? "" : `, on ${processor}`;
    return `${generator.pin.server}, with ${generator.pin.name} and ${embedder.pin.name}${elsewhere}${on}`;
  });
  if (!ready) return;
  await check("embedder", async () => {
    const { vectors } = await models.embedder.embed([{ text: "nobody in sight", purpose: "question" }], signal);
    return `${models.embedder.pin.name} gives vectors of ${vectors[0]?.length} numbers`;
  });
  await check("schema", async () => {
    const village = game.world(undefined, game.replays.foundedOn(undefined));
    const asking = { topic: { kind: "plan" as const }, self: 1, tick: 0, view: village.view(1) };
    const model = startMeter(models, signal, 0);
    const { text, stop } = await answer(model, compose(asking, [], village.cast(), settings, model.tuned === true));
    const plan = readPlan(text, game.verbs);
    if (!isRefusal(plan)) return `honoured: ${clipped(text.replace(/\s+/g, " "), 100)}`;
    const fix = stop === "length" ? "Raise planning.limit in thought.json." : "Upgrade the server, or use another.";
    throw new Fault(`not honoured (${plan.reason}): ${JSON.stringify(clipped(text, 60))}. ${fix}`);
  });
}
