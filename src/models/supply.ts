import { type Choice, FLAG, type Role, sameModel } from "./choices.js";
import { ModelFailure } from "./failure.js";
import { importModel } from "./import.js";
import type { Found } from "./locate.js";
import type { Pin } from "./model.js";
import { type Installed, survey } from "./ollama.js";
import { oneLine, reasonOf } from "./one-line.js";
import type { Report } from "./progress.js";
import { pull } from "./pull.js";
import { isRecent, type Setback } from "./setback.js";

/** The models that may fill a role, best first. A model that the user names is the only one. */
export interface Need {
  role: Role;
  choices: readonly Choice[];
}

export interface Supplied {
  choice: Choice;
  pin: Pin;
}

export interface SupplyOptions {
  mirror?: string;
  pull?: boolean;
  confirm?: (question: string) => Promise<boolean>;
  report: Report;
}

export interface Supply {
  /** Throws unless whatever is missing may be fetched. All roles share one question, which is asked once. */
  permit(server: Found, needs: readonly Need[]): Promise<void>;
  /** The first choice that is installed, or else the first that can be fetched. */
  obtain(server: Found, need: Need, signal: AbortSignal): Promise<Supplied>;
}

export function createSupply(options: SupplyOptions): Supply {
  const { mirror, report } = options;
  const setbacks = new Map<string, Setback>();
  let consent: Promise<boolean> | undefined;

  async function fetchChoice({ endpoint }: Found, choice: Choice, signal: AbortSignal): Promise<Supplied | undefined> {
    let reason = "the server does not list it after fetching it";
    try {
      if (choice.import) await importModel(endpoint, choice.name, choice.import, { mirror, report, signal });
      else await pull(endpoint, choice.name, report, signal);
    } catch (error) {
      reason = endpoint.quote(reasonOf(error));
    }
    // This throws if we were stopped or the server has gone, neither of which counts against the choice.
    const supplied = firstInstalled([choice], await survey(endpoint, signal));
    if (supplied) return supplied;
    setbacks.set(choice.name, { reason, at: Date.now() });
    report({ task: `${choice.name} cannot be had: ${reason}` });
    return undefined;
  }

  return {
    async permit({ endpoint, installed, ours }, needs) {
      const missing = needs.filter(({ choices }) => !firstInstalled(choices, installed));
      if (missing.length === 0 || ours || options.pull) return;
      const offers = missing.map(offer).join(", and ");
      consent ??= options.confirm?.(`Download ${offers} to the Ollama at ${endpoint.url}?`);
      if (await consent) return;
      const lacked = missing.map(({ choices }) => choices.slice(0, 1).map(sized)).join(" and ");
      const others = missing.map(({ role }) => wouldDo(role, installed)).join("");
      const fix = `Run again with --pull to download ${missing.length > 1 ? "them" : "it"}${others}.`;
      throw new ModelFailure("model missing", `the Ollama at ${endpoint.url} lacks ${lacked}`, fix);
    },

    async obtain(server, { role, choices }, signal) {
      const installed = firstInstalled(choices, server.installed);
      if (installed) return installed;
      for (const choice of choices) {
        const fetched = !isRecent(setbacks.get(choice.name)) && (await fetchChoice(server, choice, signal));
        if (fetched) return fetched;
      }
      const reasons = choices.map(({ name }) => `${oneLine(name)} (${setbacks.get(name)?.reason})`).join(", or ");
      const fix = `Check the name and the network${wouldDo(role, server.installed)}.`;
      throw new ModelFailure("model missing", `could not fetch ${reasons}`, fix);
    },
  };
}

function firstInstalled(choices: readonly Choice[], installed: readonly Installed[]): Supplied | undefined {
  for (const choice of choices) {
    const model = installed.find(({ pin }) => sameModel(pin.name, choice.name));
    if (model) return { choice, pin: model.pin };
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

function wouldDo(role: Role, installed: readonly Installed[]): string {
  const names = installed.filter(({ embeds }) => embeds === (role === "embed")).map(({ pin }) => pin.name);
  return names.length > 0 ? `, or give ${FLAG[role]} one that is installed (${oneLine(names.join(", "))})` : "";
}
