import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** The built program, serving a page. */
export interface PageRun {
  address: string;
  /** All that it has written to standard error. */
  log(): string;
  /** Reads a route of the API, or posts `body` to it. */
  api<Reply>(path: string, body?: object): Promise<Reply>;
  /** Stops it as Ctrl-C does, and gives its exit code. */
  stop(): Promise<number | null>;
}

/** Resolves once the page's address is printed. If the program ends first, it rejects with what that wrote. */
export async function startPageRun(args: string[], env: NodeJS.ProcessEnv = {}): Promise<PageRun> {
  const child = spawn(process.execPath, [MAIN, ...args], {
    env: { ...process.env, DATABASE_URL: "", REDIS_URL: "", FIRSTLIGHT_TOKEN: "", ...env },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const closed = once(child, "close");
  let log = "";
  const address = await new Promise<string>((resolve, reject) => {
    child.stderr.setEncoding("utf8").on("data", (text) => {
      log += text;
      const [, found] = log.match(/the page is at (\S+)\s/) ?? [];
      if (found) resolve(found);
    });
    void closed.then(([code]) => reject(new Error(`exit ${code}: ${log}`)));
  });
  return {
    address,
    log: () => log,
    api: async <Reply>(path: string, body?: object) => {
      const posted = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
      return (await (await fetch(`${address}/api/${path}`, body && posted)).json()) as Reply;
    },
    stop: async () => {
      child.kill("SIGINT");
      return (await closed)[0];
    },
  };
}
