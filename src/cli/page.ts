import type { ListenOptions } from "../web/listen.js";

export interface PageFlags {
  port?: number;
  host?: string;
  allowHost?: string[];
}

/** The token comes from the environment and not from a flag, since a command line can be read by other users. */
export function listeningFrom({ port, host, allowHost }: PageFlags): ListenOptions {
  return { port, host, allowedHosts: allowHost, token: process.env.FIRSTLIGHT_TOKEN?.trim() || undefined };
}

export function pageLine(address: string, { token }: ListenOptions): string {
  return `the page is at ${address}${token ? " (add /?token= and your FIRSTLIGHT_TOKEN, the first time)" : ""}`;
}
