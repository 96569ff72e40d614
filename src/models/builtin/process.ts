import { type ChildProcess, fork } from "node:child_process";
import { createRequire } from "node:module";
import type { Socket } from "node:net";
import { abortable } from "../deadline.js";
import { ModelFailure } from "../failure.js";
import type { Environment } from "../model.js";
import { oneLine } from "../one-line.js";
import type { Input, Method, Output, Reply, Request } from "./protocol.js";

const STDERR_KEPT = 2000;

/** One life of the child process, in which a crash or a hang of native code can do no harm to the world. */
export class EngineProcess {
  readonly #child: ChildProcess;
  readonly #pending = new Map<number, (reply: Reply) => void>();
  /** Aborted, with the failure that any call gets, once the process has ended or is being killed. */
  readonly #ended = new AbortController();
  readonly #closed: Promise<void>;
  #lastId = 0;
  #stderr = "";

  constructor(module: string, env: Environment) {
    this.#child = fork(createRequire(import.meta.url).resolve(module), {
      env: { ...env, NODE_OPTIONS: undefined },
      execArgv: [],
      serialization: "advanced",
      stdio: ["ignore", "ignore", "pipe", "ipc"],
      // In a process group of its own, it does not get the terminal's Ctrl-C before we have stopped.
      detached: process.platform !== "win32",
    });
    this.#child.on("message", (reply: Reply) => this.#pending.get(reply.id)?.(reply));
    this.#child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-STDERR_KEPT);
    });
    this.#closed = new Promise<string>((resolve) => {
      this.#child.on("close", (code, signal) => resolve(signal ?? `exit code ${code}`));
      this.#child.on("error", (error) => resolve(error.message));
    }).then((how) => this.#ended.abort(crashFailure(how, this.#stderr)));
    // A call's deadline keeps the program alive. An idle engine must not.
    for (const handle of [this.#child, this.#child.channel, this.#child.stderr as Socket | null]) handle?.unref();
  }

  get running(): boolean {
    return !this.#ended.signal.aborted;
  }

  /** A call that passes its deadline kills the process, since native code that hangs cannot be asked to stop. */
  async call<Name extends Method>(
    method: Name,
    input: Input<Name>,
    deadlineMs: number,
    signal: AbortSignal,
  ): Promise<Output<Name>> {
    const id = ++this.#lastId;
    const error = (): Error => {
      // After this call has been given its own failure.
      queueMicrotask(() => void this.stop());
      return new ModelFailure("timed out", `the built-in engine did not ${method} within ${deadlineMs} ms`);
    };
    const reply = await abortable([signal, this.#ended.signal], { ms: deadlineMs, error }, (stopped) => {
      stopped.addEventListener("abort", () => this.#send({ cancel: id }));
      this.#send({ id, method, input });
      return new Promise<Reply>((resolve) => this.#pending.set(id, resolve));
    }).finally(() => this.#pending.delete(id));
    if ("error" in reply) throw new ModelFailure(reply.error.failure, reply.error.reason, reply.error.fix);
    return reply.output as Output<Name>;
  }

  /** The child holds nothing that needs saving. */
  stop(): Promise<void> {
    this.#ended.abort(new ModelFailure("crashed", "the built-in engine was stopped in mid-call"));
    this.#child.ref();
    this.#child.stderr?.destroy();
    this.#child.kill("SIGKILL");
    return this.#closed;
  }

  #send(request: Request): void {
    // A send fails only if the child has gone, which its `close` reports.
    this.#child.send(request, () => {});
  }
}

function crashFailure(how: string, stderr: string): ModelFailure {
  const lines = stderr.trim().split("\n");
  const lastError = oneLine(
    lines.findLast((line) => /error|assert|failed|bad_alloc/i.test(line)) ?? lines.at(-1) ?? "",
  );
  const cause = `the built-in engine ended with ${how}${lastError && ` (${lastError})`}`;
  const killed =
    "It is started again. The system kills it when memory runs out: if so, name a smaller model with --model.";
  return new ModelFailure("crashed", cause, how === "SIGKILL" ? killed : undefined);
}
