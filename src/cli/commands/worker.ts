import { Misuse } from "../../base/errors.js";
import { whenAborted } from "../../base/wait.js";
import { placeFrom } from "../../config/environment.js";
import type { Common, ModelFlags } from "../flags.js";
import { reachQueue } from "../queue-access.js";
import { interruption, openTerminal } from "../terminal.js";
import { visit } from "../visit.js";

export default async function worker(flags: Common & ModelFlags): Promise<void> {
  if (!placeFrom(flags.data, process.env).databaseUrl) {
    throw new Misuse(
      "a worker needs DATABASE_URL, and REDIS_URL if the run has it, and no --data: the embedded store serves one machine.",
    );
  }
  await visit(flags, async (store, closer) => {
    const terminal = closer.adopt(openTerminal());
    const { queue, startWorker } = await reachQueue(store, flags, terminal, closer);
    const { name, refused } = await startWorker(queue, "joined", terminal.log);
    terminal.log.info(`joined the world in ${store.where} as ${name}`);
    await whenAborted(AbortSignal.any([interruption(), refused]));
    refused.throwIfAborted();
  });
}
