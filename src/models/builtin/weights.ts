import { type Choice, FLAG, isGgufFile, type Role } from "../choices.js";
import { convertToGguf } from "../ollama/convert.js";
import type { WeightsFile } from "../weights/cache.js";
import { downloadGguf, findGguf, openGgufFile } from "../weights/gguf.js";
import type { FetchOptions } from "../weights/hub.js";
import type { RecentFailures } from "../weights/recent-failures.js";

export interface Chosen extends WeightsFile {
  choice: Choice;
}

/** Each choice is fetched before the next is looked for, so a lesser model in the cache does not displace the first. */
export async function firstAvailable(
  role: Role,
  choices: readonly Choice[],
  failures: RecentFailures,
  options: FetchOptions,
): Promise<Chosen> {
  for (const choice of choices) {
    const fetch = async (): Promise<WeightsFile> =>
      (await downloadGguf(choice, options)) ?? convertToGguf(choice, options);
    const file = isGgufFile(choice.name)
      ? await openGgufFile(choice.name, options)
      : ((await findGguf(choice, options)) ?? (await failures.attempt(choice.name, options.signal, fetch)));
    if (file) return { ...file, choice };
  }
  throw failures.noneOf(
    choices,
    `Check the network and the disk, give ${FLAG[role]} a GGUF file, or use --engine ollama.`,
  );
}
