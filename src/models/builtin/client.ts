import type { Role } from "../choices.js";
import { ModelFailure } from "../failure.js";
import type { Environment } from "../model.js";
import { EngineProcess } from "./process.js";
import type { Input, Method, Output } from "./protocol.js";

/** Loading has a deadline of its own, or a short `--deadline` would kill every child before it could answer. */
const LOAD_MS = 5 * 60_000;

/** Calls the child's methods, after starting it and loading the model if need be, as it is after a crash. */
export class EngineClient {
  #process: EngineProcess | undefined;
  #loaded: Partial<Record<Role, Output<"load">>> = {};
  #closed = false;

  constructor(
    readonly module: string,
    readonly env: Environment,
    readonly deadlineMs: number,
  ) {}

  /** Gives the engine's version, or throws if it cannot run here. */
  start(signal: AbortSignal): Promise<Output<"start">> {
    return this.#running().call("start", undefined, LOAD_MS, signal);
  }

  async load(model: Input<"load">, signal: AbortSignal): Promise<Output<"load">> {
    const [child, loaded] = [this.#running(), this.#loaded];
    const known = loaded[model.role] ?? (await child.call("load", model, LOAD_MS, signal));
    loaded[model.role] = known;
    return known;
  }

  async call<Name extends Method>(
    model: Input<"load">,
    method: Name,
    input: Input<Name>,
    signal: AbortSignal,
  ): Promise<{ output: Output<Name>; loadMs: number }> {
    const [child, wasLoaded, started] = [this.#running(), model.role in this.#loaded, performance.now()];
    await this.load(model, signal);
    const loadMs = wasLoaded ? 0 : performance.now() - started;
    return { output: await child.call(method, input, this.deadlineMs, signal), loadMs };
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#process?.stop();
  }

  #running(): EngineProcess {
    if (this.#closed) throw new ModelFailure("unreachable", "Firstlight is stopping", "Start it again to go on.");
    if (!this.#process?.running) {
      this.#process = new EngineProcess(this.module, this.env);
      this.#loaded = {};
    }
    return this.#process;
  }
}
