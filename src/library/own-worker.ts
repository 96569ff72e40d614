import { within } from "../base/wait.js";
import { readModels } from "../config/config.js";
import { type ModelWorker, startWorker, type WorkerOptions } from "../jobs/worker.js";
import type { ModelSource } from "../models/model.js";
import { openModels } from "../models/source.js";
import type { ModelChoice, Surroundings } from "./options.js";

/** The model servers, and a worker for them once there is a queue. */
export interface OwnWorker {
  /** Starts on getting the models ready. Resolves after `ms` at the latest, unless something is being downloaded or asked. */
  warmUp(): (ms: number) => Promise<void>;
  start(options: Omit<WorkerOptions, "source">): Promise<ModelWorker>;
  close(): Promise<void>;
}

export function ownWorker(
  choice: ModelChoice & { newEngine: boolean },
  { config, env = process.env }: Surroundings,
): OwnWorker {
  const { confirm, progress } = choice;
  let slow = false;
  const source: ModelSource = openModels({
    ...choice,
    config: readModels(config),
    env,
    progress: (event) => {
      slow = true;
      progress?.(event);
    },
    confirm:
      confirm &&
      ((question) => {
        slow = true;
        return confirm(question);
      }),
  });
  let worker: ModelWorker | undefined;
  return {
    warmUp: () => {
      // The worker meets the same failure, and names it.
      const tried = source.ready(new AbortController().signal).catch(() => {});
      return async (ms) => {
        await within(ms, tried);
        if (slow) await tried;
      };
    },
    start: async (options) => {
      worker = await startWorker({ ...options, source });
      return worker;
    },
    close: async () => {
      // The worker is told first, so that the server's going is not taken for an outage.
      await Promise.all([worker?.close(), source.close()]);
    },
  };
}
