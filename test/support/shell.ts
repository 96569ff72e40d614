/** Any program or typed line, in a scratch folder. `command.ts` drives a world on a chosen back end. */
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, inject } from "vitest";
import { shipped } from "../../src/base/package.js";

export const ROOT = shipped("");
export const MAIN = join(ROOT, "dist/cli/main.js");

export interface Setting {
  cwd?: string;
  env?: Record<string, string | undefined>;
  input?: string | Buffer;
  /** In a process group of its own, as a terminal's foreground job is. */
  detached?: boolean;
}

export interface Ended {
  code: number | null;
  out: string;
  err: string;
}

export interface Started {
  child: ChildProcess;
  ended: Promise<Ended>;
  /** The first match on standard error. */
  says(pattern: RegExp): Promise<RegExpExecArray>;
}

const scratch = mkdtempSync(join(tmpdir(), "firstlight-"));
const children = new Set<ChildProcess>();
afterAll(() => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
});

/** A new folder with these files. An object is written as JSON. */
export function folderWith(files: Record<string, string | Buffer | object> = {}): string {
  const folder = mkdtempSync(join(scratch, "a-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(
      join(folder, name),
      typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
    );
  }
  return folder;
}

export function emptyStoreIn(data: string = folderWith()): string {
  cpSync(inject("blankStore"), data, { recursive: true });
  return data;
}

/** It inherits none of the developer's servers, and with OLLAMA_HOST set it never looks for a real model. */
export function start(command: string, args: readonly string[], { cwd, env, input, detached }: Setting = {}): Started {
  const own = /^(npm_|FIRSTLIGHT_|OLLAMA_|INIT_CWD$|DATABASE_URL$|REDIS_URL$|NODE_ENV$)/;
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !own.test(name)));
  const child = spawn(command, args, {
    cwd: cwd ?? scratch,
    env: { ...inherited, OLLAMA_HOST: "127.0.0.1:0", ...env },
    detached,
  });
  children.add(child);
  const said = { out: "", err: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (said.out += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (said.err += text));
  // A program may refuse its input before it has read all of it.
  child.stdin.on("error", () => {}).end(input);
  const ended = once(child, "close").then(([code]) => {
    children.delete(child);
    return { code, ...said };
  });
  const says = async (pattern: RegExp): Promise<RegExpExecArray> => {
    for (;;) {
      const match = pattern.exec(said.err);
      if (match) return match;
      if (!children.has(child)) throw new Error(`it ended without saying ${pattern}:\n${said.err}`);
      await Promise.race([once(child.stderr, "data"), ended]);
    }
  };
  return { child, ended, says };
}

export function firstlight(args: readonly string[], setting?: Setting): Promise<Ended> {
  return start(process.execPath, [MAIN, ...args], setting).ended;
}

/** A line, as typed. */
export function shell(line: string, setting?: Setting): Promise<Ended> {
  return start("sh", ["-c", line], setting).ended;
}
