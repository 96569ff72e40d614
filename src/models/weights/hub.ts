import { createHash } from "node:crypto";
import { Agent, fetch, type Response } from "undici";
import { z } from "zod";
import { type Address, hubAddress } from "../http/address.js";

const listing = z.array(
  z.object({ path: z.string(), size: z.number().catch(0), lfs: z.object({ oid: z.string() }).nullish() }),
);

export interface HubFile {
  path: string;
  size: number;
  /** The hub gives it for large files only. */
  sha256?: string;
}

/** One repository on Hugging Face, or on the mirror that HF_ENDPOINT names. */
export class HubRepo {
  readonly #hub: Address;
  readonly #agent = new Agent({ headersTimeout: 120_000, bodyTimeout: 120_000 });

  constructor(
    readonly repo: string,
    mirror: string | undefined,
    readonly signal: AbortSignal,
  ) {
    this.#hub = hubAddress(mirror || "https://huggingface.co");
  }

  async find(paths: readonly string[]): Promise<HubFile[]> {
    const response = await this.#get(`api/models/${this.repo}/tree/main?recursive=true`);
    const files = listing.safeParse(await response.json().catch(() => undefined)).data;
    if (!files) throw new Error(`${this.#hub.url} sent no list of the files in ${this.repo}`);
    return paths.map((path) => {
      const file = files.find((listed) => listed.path === path);
      if (!file) throw new Error(`${this.repo} has no ${path}`);
      return { path, size: file.size, sha256: file.lfs?.oid };
    });
  }

  /** A file's bytes as they arrive. It throws after the last if they are not what the hub listed. */
  async *read(file: HubFile): AsyncGenerator<Uint8Array> {
    const { body } = await this.#get(`${this.repo}/resolve/main/${file.path}`);
    const hash = createHash("sha256");
    let size = 0;
    for await (const chunk of body ?? []) {
      hash.update(chunk);
      size += chunk.length;
      yield chunk;
    }
    if (size !== file.size) throw new Error(`${file.path} came with ${size} of its ${file.size} bytes`);
    if (file.sha256 && hash.digest("hex") !== file.sha256) throw new Error(`${file.path} came with the wrong sha256`);
  }

  close(): Promise<void> {
    return this.#agent.destroy();
  }

  async #get(route: string): Promise<Response> {
    const { url, authorization } = this.#hub;
    const headers = authorization ? { authorization } : undefined;
    const response = await fetch(`${url}/${route}`, { headers, dispatcher: this.#agent, signal: this.signal });
    if (!response.ok) throw new Error(`${url} answered ${response.status} for ${this.repo}`);
    return response;
  }
}
