import { spawn } from "node:child_process";
import type { Environment } from "../model.js";

/**
 * Runs between us and the program, and kills the program and its children once our pipe closes.
 * The pipe closes however we end, even by kill -9. This is text for `node -e` so that it needs no build.
 */
const SUPERVISOR = `
const { spawn, spawnSync } = require("node:child_process");
const windows = process.platform === "win32";
const [program, ...args] = process.argv.slice(1);
const child = spawn(program, args, { stdio: ["ignore", 1, 2], windowsHide: true });
const endAll = () => windows
  ? spawnSync("taskkill", ["/pid", String(process.pid), "/t", "/f"], { windowsHide: true })
  : process.kill(-process.pid, "SIGKILL");
const stop = () => { child.kill(); setTimeout(endAll, 500); };
child.on("exit", endAll).on("error", (error) => { console.error(error.message); endAll(); });
process.on("SIGTERM", stop).stdin.on("close", windows ? endAll : stop).resume();
`;

export interface Supervised {
  running(): boolean;
  stop(): Promise<void>;
}

/** Starts a program that cannot outlive this process. Its output goes to the open file `log`. */
export function spawnSupervised(program: string, args: readonly string[], env: Environment, log: number): Supervised {
  const supervisor = spawn(process.execPath, ["-e", SUPERVISOR, program, ...args], {
    env: { ...env, NODE_OPTIONS: undefined },
    stdio: ["pipe", log, log],
    // In a process group of its own, it does not get the terminal's Ctrl-C before we have stopped.
    detached: true,
    windowsHide: true,
  });
  let running = true;
  const ended = new Promise((resolve) => supervisor.on("exit", resolve).on("error", resolve)).then(() => {
    running = false;
    // If the supervisor itself was killed, its group is still there.
    if (supervisor.pid && process.platform !== "win32") endGroup(supervisor.pid);
  });
  supervisor.unref();
  return {
    running: () => running,
    stop() {
      supervisor.ref();
      supervisor.stdin?.destroy();
      return ended;
    },
  };
}

function endGroup(leader: number): void {
  try {
    process.kill(-leader, "SIGKILL");
  } catch {
    // It had already gone, as it usually has.
  }
}
