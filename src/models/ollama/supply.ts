import { type Choice, FLAG, type Role, sameModel } from "../choices.js";
import { abortable } from "../deadline.js";
import { ModelFailure } from "../failure.js";
import type { BackendOptions } from "../model.js";
import { oneLine, reasonOf } from "../one-line.js";
import { downloadGguf, findGguf } from "../weights/gguf.js";
import { type FetchOptions, openRepo } from "../weights/hub.js";
import { RecentFailures } from "../weights/recent-failures.js";
import { type Installed, listInstalled } from "./api.js";
import { convertToGguf } from "./convert.js";
import { importGguf, importSafetensors } from "./import.js";
import type { Found } from "./locate.js";
import { pull } from "./pull.js";
import { isBefore } from "./quirks.js";

/** A role, and the models that may fill it. */
export interface Need {
  role: Role;
  choices: readonly Choice[];
}

export interface Supplied extends Installed {
  choice: Choice;
}

export interface SupplyOptions extends Pick<BackendOptions, "env" | "report"> {
  /** Download to a server that we did not start without asking. */
  pull?: boolean;
  confirm?: (question: string) => Promise<boolean>;
}

/** Puts missing models on an Ollama. */
export interface Supply {
  /** Throws if this role's model is missing and may not be fetched. All roles share one question, which is asked once. */
  permit(server: Found, needs: readonly Need[], wanted: Role, signal: AbortSignal): Promise<void>;
  /** The first choice that is installed, or else the first that can be fetched. */
  obtain(server: Found, need: Need, signal: AbortSignal): Promise<Supplied>;
}

export function createSupply(options: SupplyOptions): Supply {
  const { env, report } = options;
  const failures = new RecentFailures(report);
  let consent: Promise<boolean> | undefined;

  async function fetchChoice(server: Found, choice: Choice, signal: AbortSignal): Promise<Supplied> {
    const { endpoint } = server;
    let reason = "the server does not list it after fetching it";
    try {
      await put(server, choice, { env, report, signal });
    } catch (error) {
      reason = endpoint.quote(reasonOf(error));
    }
    // This throws if we were stopped or the server has gone, neither of which counts against the choice.
    const supplied = firstInstalled([choice], (await listInstalled(endpoint, signal)).installed);
    if (supplied) return supplied;
    throw new Error(reason);
  }

  return {
    async permit({ endpoint, installed, ours }, needs, wanted, signal) {
      const missing = needs.filter(({ choices }) => !firstInstalled(choices, installed));
      if (!missing.some(({ role }) => role === wanted) || ours || options.pull) return;
      const offers = missing.map(offer).join(", and ");
      consent ??= options.confirm?.(`Download ${offers} to the Ollama at ${endpoint.url}?`);
      if (await abortable([signal], undefined, async () => consent)) return;
      const lacked = missing.map(({ choices }) => choices.slice(0, 1).map(sized)).join(" and ");
      const others = missing.map(({ role }) => alternatives(role, installed)).join("");
      const fix = `Run again with --pull to download ${missing.length > 1 ? "them" : "it"}${others}.`;
      throw new ModelFailure("model missing", `the Ollama at ${endpoint.url} lacks ${lacked}`, fix);
    },

    async obtain(server, { role, choices }, signal) {
      const installed = firstInstalled(choices, server.installed);
      if (installed) return installed;
      for (const choice of choices) {
        const fetched = await failures.attempt(choice.name, signal, () => fetchChoice(server, choice, signal));
        if (fetched) return fetched;
      }
      throw failures.noneOf(choices, `Check the name and the network${alternatives(role, server.installed)}.`);
    },
  };
}

async function put({ endpoint, version }: Found, choice: Choice, options: FetchOptions): Promise<void> {
  if (!choice.gguf && !choice.import) return pull(endpoint, choice.name, options);
  const gguf = (await findGguf(choice, options)) ?? (await downloadGguf(choice, options));
  if (gguf) return importGguf(endpoint, choice, gguf, options);
  // Later releases have dropped the converter, and would say so only after the download.
  if (!choice.import || !isBefore(version, "0.30"))
    return importGguf(endpoint, choice, await convertToGguf(choice, options), options);
  return importSafetensors(endpoint, choice.name, choice.import, await openRepo(choice.import, options), options);
}

function firstInstalled(choices: readonly Choice[], installed: readonly Installed[]): Supplied | undefined {
  for (const choice of choices) {
    const model = installed.find(({ pin }) => sameModel(pin.name, choice.name));
    if (model) return { ...model, choice };
  }
  return undefined;
}

function sized({ name, size_mb }: Choice): string {
  return `${oneLine(name)} (${size_mb ? `${size_mb} MB` : "size unknown"})`;
}

function offer({ choices: [first, ...rest] }: Need): string {
  const largest = Math.max(0, ...rest.map(({ size_mb }) => size_mb ?? 0));
  return `${first && sized(first)}${largest ? ` or failing that another of up to ${largest} MB` : ""}`;
}

function alternatives(role: Role, installed: readonly Installed[]): string {
  const names = installed.filter(({ embeds }) => embeds === (role === "embed")).map(({ pin }) => pin.name);
  return names.length > 0 ? `, or give ${FLAG[role]} one that is installed (${oneLine(names.join(", "))})` : "";
}
