import { hostname } from "node:os";
import { Fault, messageOf } from "../base/errors.js";
import { type Log, troubleLog, withFields } from "../base/log.js";
import { RELEASE } from "../base/package.js";
import { nap, within } from "../base/wait.js";
import { ModelFailure } from "../models/failure.js";
import type { ModelSource } from "../models/model.js";
import { isOutage } from "../store/sql.js";
import type { Store } from "../store/store.js";
import { currentModels, pinModels } from "../store/tables/run.js";
import { announce, HEARTBEAT_MS, heartbeat, joinAs, type WorkerStatus } from "../store/tables/worker.js";
import { mustShareQueue } from "../store/tables/world.js";
import { consume } from "./consume.js";
import { openContext, type WorkerContext, type WorkerModels } from "./context.js";
import { probeEmbedder, probeGenerator } from "./probe.js";
import type { Broker } from "./queue.js";

const PROBE_MS = 2000;
/** Planning goes on meanwhile, so there is less hurry. */
const EMBEDDER_PROBE_MS = 5000;

export interface WorkerOptions {
  store: Store;
  broker: Broker;
  queue: string;
  source: ModelSource;
  log: Log;
  /**
   * A run's `own` worker decides the world's models. One that has `joined` must match them.
   * A `private` one serves a single command from a queue of its own, and the run never counts on it.
   */
  role: "own" | "joined" | "private";
}

export interface ModelWorker {
  name: string;
  readonly status: WorkerStatus;
  /** Aborted, with a `Fault`, if this worker may not serve this world. */
  refused: AbortSignal;
  close(): Promise<void>;
}

/** One worker with concurrency 1 for one model server. While that is out it takes no jobs, and probes. */
export async function startWorker(options: WorkerOptions): Promise<ModelWorker> {
  const { store, broker, queue, source, role } = options;
  const name = role === "private" ? hostname() : await joinAs(store.sql, hostname());
  const log = withFields(options.log, { worker: name });
  const stop = new AbortController();
  const refusal = new AbortController();
  const signal = AbortSignal.any([stop.signal, refusal.signal]);
  const sayTrouble = troubleLog(log, "the model server is back");
  const sayAway = troubleLog(log, `${store.where} is back`);
  let status: WorkerStatus = { ready: false };
  let context: WorkerContext | undefined;
  let outInCall = false;
  let jobInHand: (() => WorkerStatus["job"]) | undefined;
  const warnings = new Map<string, string | undefined>();

  /** Throws a `Fault` if this worker may not serve the world. */
  const checkWelcome = async (): Promise<void> => {
    if (role !== "joined") return;
    mustMatch(await currentModels(store.sql), context?.models);
    await mustShareQueue(store);
  };
  const beat = async (): Promise<void> => {
    try {
      await checkWelcome();
      if (role !== "private") await heartbeat(store.sql, name, { ...status, job: jobInHand?.() }, signal.aborted);
      sayAway(undefined);
    } catch (error) {
      if (error instanceof Fault) refusal.abort(error);
      // Beside a run, the run says so.
      else if (role === "joined") sayAway(`${store.where} is away. An answer in hand is kept until it is back.`);
    }
  };
  const become = async (next: WorkerStatus): Promise<void> => {
    status = next;
    await beat();
    await announce(store.sql).catch(() => {});
  };
  const doing = (work: string | undefined): void => {
    if (work) log.info(work);
    status = { ...status, doing: work };
  };

  /** Sets or clears the warning on one subject. Each is logged once, and the next heartbeat takes it to the page. */
  const warn = (subject: string, message: string | undefined): void => {
    if (message === warnings.get(subject)) return;
    if (message) log.warn(message);
    warnings.set(subject, message);
    status = { ...status, warning: [...warnings.values()].filter(Boolean).join(" ") || undefined };
  };

  /** Throws while the model that plans is out. A command's own worker needs the embedder too. */
  const reachModels = async (): Promise<WorkerModels> => {
    const { embedder: listed, ...models } = await source.readyToPlan(signal);
    if (outInCall) await probeGenerator(models.generator, store, signal);
    const embedder = outInCall ? await probeEmbedder(listed, signal) : listed;
    if (!(embedder instanceof ModelFailure)) {
      if (warnings.get("embedder")) log.info("the embedding model is back");
      warn("embedder", undefined);
      return { ...models, embedder };
    }
    if (role === "private") throw embedder;
    warn("embedder", `with no embedding model, recall goes by recency and weight alone (${embedder.message})`);
    return models;
  };

  const watchForEmbedder = async (found: AbortController): Promise<void> => {
    const either = AbortSignal.any([signal, found.signal]);
    for (await nap(EMBEDDER_PROBE_MS, either); !either.aborted; await nap(EMBEDDER_PROBE_MS, either)) {
      const probed = source.readyToPlan(either).then(({ embedder }) => probeEmbedder(embedder, either));
      // If the model that plans is out too, its next call says so.
      if (await probed.then((embedder) => !(embedder instanceof ModelFailure)).catch(() => false)) found.abort();
    }
  };

  const serve = async (): Promise<ModelFailure | undefined> => {
    const models = await reachModels();
    const [model, embedder] = [models.generator.pin, models.embedder?.pin];
    if (context?.models.generator.pin.digest !== model.digest)
      log.info(`planning with ${model.name}, recalling with ${embedder?.name ?? "no model"} (${model.server})`);
    context =
      context && context.models.embedder?.pin.digest === embedder?.digest
        ? Object.assign(context, { models })
        : openContext(store, models, (message) => warn("text", message));
    await checkWelcome();
    const pins = { model: model.name, embed_model: embedder?.name ?? null, embed_digest: embedder?.digest ?? null };
    if (role !== "private") await pinModels(store.sql, pins, role === "own");
    sayTrouble(undefined);
    await become({ ready: true, model, embedder: embedder?.name, warning: status.warning });

    const enough = new AbortController();
    if (!embedder) void watchForEmbedder(enough);
    const holding = (job: typeof jobInHand): void => {
      jobInHand = job;
    };
    const host = { name, signal, log, doing, warn, holding };
    const outage = await consume(context, broker, queue, host, enough.signal).finally(() => enough.abort());
    outInCall = outage !== undefined;
    return outage;
  };

  const work = async (): Promise<void> => {
    while (!signal.aborted) {
      const trouble: unknown = await serve().catch((error) => error);
      if (signal.aborted) return;
      if (trouble instanceof ModelFailure) {
        const announced = become({ ...status, ready: false, trouble: trouble.message });
        sayTrouble(trouble.message);
        await announced;
      } else if (trouble && !isOutage(trouble)) {
        refusal.abort(trouble instanceof Fault ? trouble : new Fault(`the worker stopped: ${messageOf(trouble)}`));
      }
      await nap(PROBE_MS, signal);
    }
  };

  // At once, or the run would say for a second that no worker is running.
  if (role !== "private") await announce(store.sql);
  const pulse = setInterval(beat, HEARTBEAT_MS);
  const working = work();
  return {
    name,
    get status() {
      return status;
    },
    refused: refusal.signal,
    close: async () => {
      if (stop.signal.aborted) return;
      clearInterval(pulse);
      stop.abort();
      await within(1000, working);
      if (role !== "private")
        await within(
          300,
          heartbeat(store.sql, name, { ...status, ready: false }, true).catch(() => {}),
        );
    },
  };
}

function mustMatch(world: Awaited<ReturnType<typeof currentModels>>, models: WorkerModels | undefined): void {
  if (world && world.release !== RELEASE) {
    throw new Fault(
      `this worker is release ${RELEASE}, and the world runs on ${world.release}. Install the same release on both.`,
    );
  }
  if (!models?.embedder || !world?.embed_digest) return;
  const { pin, otherDigests = [] } = models.embedder;
  if ([pin.digest, ...otherDigests].includes(world.embed_digest)) return;
  throw new Fault(
    `this worker embeds with ${pin.name} at digest ${pin.digest.slice(0, 12)}, and the world with ${world.embed_model} at ` +
      `${world.embed_digest.slice(0, 12)}. Give it the same embedding model, on the same --engine.`,
  );
}
