import { execFile } from "node:child_process";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import which from "which";
import type { Environment } from "../model.js";
import { oneLine, reasonOf } from "../one-line.js";
import { cacheDirectory } from "../weights/cache.js";
import type { FetchOptions } from "../weights/hub.js";

/** The release whose importer the choices in configs/models.json were tried with. */
const PACKAGE = "ollama=0.24.*=cpu*";

/** How to get Ollama by hand, as one sentence. */
export function installHint(platform: NodeJS.Platform): string {
  const how: Partial<Record<NodeJS.Platform, string>> = {
    darwin: 'with "brew install ollama"',
    win32: 'with "winget install Ollama.Ollama"',
  };
  const way = how[platform] ?? "from https://ollama.com/download";
  return `Install Ollama ${way}, or set OLLAMA_HOST to a machine that runs it.`;
}

async function findIn(path: string | undefined, program: string): Promise<string | undefined> {
  return (path && (await which(program, { path, nothrow: true, pathExt: ".EXE" }))) || undefined;
}

export function onPath(program: string, env: Environment): Promise<string | undefined> {
  return findIn(env.PATH ?? env.Path, program);
}

/** The Ollama in our cache, installed first if need be. Undefined if there is no conda to install it with. */
export async function ownOllama(options: FetchOptions): Promise<string | undefined> {
  const prefix = join(cacheDirectory(options.env), "ollama");
  const installed = await inPrefix(prefix);
  if (installed) return installed;
  const conda = await findConda(options.env);
  return conda && installOllama(conda, prefix, options);
}

/** The Ollama in a conda prefix. Windows packages have more than one place for programs. */
function inPrefix(prefix: string): Promise<string | undefined> {
  return findIn([join(prefix, "bin"), join(prefix, "Library", "bin"), prefix].join(delimiter), "ollama");
}

async function findConda(env: Environment): Promise<string | undefined> {
  const found = await Promise.all(["micromamba", "mamba", "conda"].map((program) => onPath(program, env)));
  // Where these are only shell functions, a variable names the program behind them.
  return found.find(Boolean) ?? (env.MAMBA_EXE || env.CONDA_EXE || undefined);
}

/** Installs beside `prefix` and renames, so that the prefix is whole or absent. Ollama finds its libraries either way. */
async function installOllama(conda: string, prefix: string, { env, report, signal }: FetchOptions): Promise<string> {
  report({ task: `installing Ollama from conda-forge into ${prefix}` });
  await mkdir(join(prefix, ".."), { recursive: true });
  const scratch = await mkdtemp(`${prefix}-unfinished-`);
  const fresh = join(scratch, "ollama");
  try {
    const args = ["create", "--yes", "--quiet", "--prefix", fresh, "--override-channels", "-c", "conda-forge", PACKAGE];
    await promisify(execFile)(conda, args, { env, signal, windowsHide: true }).catch((error) => {
      throw new Error(oneLine(error.stderr?.trim().split("\n").slice(-3).join(" ") || reasonOf(error)));
    });
    if (!(await inPrefix(fresh))) throw new Error("the package holds no ollama program");
    // Another Firstlight may have finished first, and be running from there.
    if (!(await inPrefix(prefix))) {
      await rm(prefix, { recursive: true, force: true });
      await rename(fresh, prefix);
    }
    return (await inPrefix(prefix)) as string;
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}
