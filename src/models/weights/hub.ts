import { fetch, type Response } from "undici";
import { z } from "zod";
import type { HubRevision } from "../choices.js";
import { hubAddress } from "../http/address.js";
import { agentFor } from "../http/agent.js";
import type { Environment, Report } from "../model.js";

/** What every download and install is given. */
export interface FetchOptions {
  env: Environment;
  report: Report;
  signal: AbortSignal;
}

export interface HubFile {
  path: string;
  size: number;
  /** The hub gives it for large files only. */
  sha256?: string;
}

/** A repository on Hugging Face, or on the mirror that HF_ENDPOINT names, as it was at one commit. */
export interface HubRepo {
  repo: string;
  commit: string;
  files: HubFile[];
  /** Asks for a file's bytes from `offset` on. A server that cannot skip answers 200, with all of them. */
  read(file: HubFile, offset: number): Promise<Response>;
}

const SILENCE_MS = 120_000;

const commitId = z.string().regex(/^[0-9a-f]{40}$/);
const revisionReply = z.object({ sha: commitId });
const treeReply = z.array(
  z
    .object({ path: z.string(), size: z.number().catch(0), lfs: z.object({ oid: z.string() }).nullish() })
    .transform(({ path, size, lfs }): HubFile => ({ path, size, sha256: lfs?.oid })),
);

/** Resolves a branch to its commit first, so that a push in mid-download cannot mix two versions. */
export async function openRepo(
  { repo, revision = "main" }: HubRevision,
  { env, signal }: FetchOptions,
): Promise<HubRepo> {
  const hub = hubAddress(env.HF_ENDPOINT || "https://huggingface.co");
  const token = env.HF_TOKEN?.trim();
  const authorization = hub.authorization ?? (token && `Bearer ${token}`);
  const dispatcher = agentFor(env, { headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS });

  async function get(route: string, offset = 0): Promise<Response> {
    const headers = { ...(authorization && { authorization }), ...(offset > 0 && { range: `bytes=${offset}-` }) };
    const response = await fetch(`${hub.url}/${route}`, { headers, dispatcher, signal });
    if (response.ok) return response;
    await response.body?.cancel();
    const hint = response.status === 401 ? ", which does not exist or needs a valid HF_TOKEN" : "";
    throw new Error(`${hub.url} answered ${response.status} for ${repo}${hint}`);
  }

  async function describe<T>(route: string, shape: z.ZodType<T>): Promise<T> {
    const response = await get(`api/models/${repo}/${route}`);
    const reply = shape.safeParse(await response.json().catch(() => undefined));
    if (!reply.success) throw new Error(`${hub.url} sent no list of the files in ${repo}`);
    return reply.data;
  }

  const commit =
    commitId.safeParse(revision).data ??
    (await describe(`revision/${encodeURIComponent(revision)}`, revisionReply)).sha;
  return {
    repo,
    commit,
    files: await describe(`tree/${commit}?recursive=true`, treeReply),
    read: (file, offset) => get(`${repo}/resolve/${commit}/${file.path}`, offset),
  };
}
