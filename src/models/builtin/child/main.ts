// The child process of the built-in back end. It runs the parent's calls one at a time.
import { ModelFailure } from "../../failure.js";
import { oneLine, reasonOf } from "../../one-line.js";
import type { Method, Reply, Request } from "../protocol.js";

// The channel closes however the parent ends. An ordinary exit would wait for native code to finish.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));

const unfinished = new Map<number, AbortController>();
let lastCall = Promise.resolve();

process.on("message", (request: Request) => {
  if ("cancel" in request) return unfinished.get(request.cancel)?.abort();
  const { id, method, input } = request;
  const cancel = new AbortController();
  unfinished.set(id, cancel);
  lastCall = lastCall.then(async () => {
    const reply: Reply = await run(method, input, cancel.signal).then(
      (output) => ({ id, output }),
      (error) => {
        const { failure, reason, fix } = asFailure(error);
        return { id, error: { failure, reason, fix } };
      },
    );
    unfinished.delete(id);
    process.send?.(reply);
  });
});

async function run(method: Method, input: unknown, signal: AbortSignal): Promise<unknown> {
  // Imported here, so that an install without node-llama-cpp gives a failure and not a crash.
  const { methods } = await import("./methods.js");
  signal.throwIfAborted();
  return methods[method](input as never, signal);
}

function asFailure(error: unknown): ModelFailure {
  if (error instanceof ModelFailure) return error;
  const reason = oneLine(reasonOf(error));
  if ((error as NodeJS.ErrnoException).code === "ERR_MODULE_NOT_FOUND") {
    const fix = 'Add it with "npm install --include=optional", or use --engine ollama.';
    return new ModelFailure("unreachable", "the built-in engine (node-llama-cpp) was left out of this install", fix);
  }
  if (/too large for the available|not enough (V?RAM|memory)|failed to (allocate|create context)/i.test(reason)) {
    return new ModelFailure("out of memory", `the built-in engine says: ${reason}`);
  }
  return new ModelFailure(
    "broken reply",
    `the built-in engine says: ${reason}`,
    "Check that the model suits its role.",
  );
}
