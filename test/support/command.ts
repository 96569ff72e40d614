import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { expect } from "vitest";
import { shipped } from "../../src/base/package.js";
import { PASSWORD } from "./servers.js";
import { dataFlag, type Site } from "./site.js";

/** The built command line, as a process of its own. */
export interface Command {
  child: ChildProcess;
  stdout: string;
  /** Both streams, as they came. */
  said: string;
  /** The exit code. It fails if the command printed a password or a stack trace. */
  ended: Promise<number | null>;
  /** Waits until it has said this. */
  says(words: string | RegExp): Promise<void>;
  /** The rows that it has printed. */
  rows(): { id: number; tick: number; villager: string }[];
  /** Waits for this many more rows. */
  moreRows(count: number): Promise<void>;
  stop(signal: "SIGINT" | "SIGKILL"): Promise<number | null>;
}

export function start(site: Site, words: string, env: Record<string, string | undefined> = {}): Command {
  const args = [
    ...words.split(" "),
    ...dataFlag({ ...site, env: { ...site.env, ...(env as Site["env"]) } }),
    "--config",
    site.config,
  ];
  if (args[0] === "run") args.push("--no-page");
  const child = spawn(process.execPath, [shipped("dist/cli/main.js"), ...args], {
    cwd: site.folder,
    env: { PATH: process.env.PATH, HOME: process.env.HOME, ...site.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const closed = once(child, "close");
  let over = false;
  /** Gives up at once on a command that has ended, and shows what it said. */
  const until = async (done: () => boolean): Promise<void> => {
    await expect
      .poll(() => over || done(), { message: words })
      .toBe(true)
      .catch(() => {});
    expect(done(), command.said.slice(-3000)).toBe(true);
  };
  const command: Command = {
    child,
    stdout: "",
    said: "",
    ended: closed.then(([code]) => {
      over = true;
      expect(command.said).not.toContain(PASSWORD);
      expect(command.said).not.toMatch(/\n\s+at .*:\d+:\d+|Warning:/);
      return code;
    }),
    says: (wanted) =>
      until(() => (typeof wanted === "string" ? command.said.includes(wanted) : wanted.test(command.said))),
    rows: () =>
      [...command.stdout.matchAll(/^#(\d+) tick (\d+) (\S+) /gm)].map(([, id, tick, villager = ""]) => ({
        id: Number(id),
        tick: Number(tick),
        villager,
      })),
    moreRows: (count) => {
      const wanted = command.rows().length + count;
      return until(() => command.rows().length >= wanted);
    },
    stop: (signal) => {
      child.kill(signal);
      return command.ended;
    },
  };
  child.stdout.setEncoding("utf8").on("data", (text) => {
    command.stdout += text;
    command.said += text;
  });
  child.stderr.setEncoding("utf8").on("data", (text) => {
    command.said += text;
  });
  site.closer.defer(() => command.stop("SIGKILL"));
  return command;
}

/** Runs a command to its end, which must be this exit code. */
export async function finish(site: Site, words: string, code = 0, env?: Parameters<typeof start>[2]): Promise<Command> {
  const command = start(site, words, env);
  expect(await command.ended, command.said).toBe(code);
  return command;
}
