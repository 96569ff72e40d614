import type { Listening } from "../web/address.js";

export interface PageFlags {
  port?: number;
  host?: string;
  allowHost?: string[];
}

/** The token is no flag, since a command line can be read by other users. */
export function listeningFrom({ port, host, allowHost }: PageFlags): Listening {
  return { port, host, allowedHosts: allowHost, token: process.env.FIRSTLIGHT_TOKEN?.trim() || undefined };
}

export function pageLine(address: string, { token }: Listening): string {
  return `the page is at ${address}${token ? " (add /?token= and your FIRSTLIGHT_TOKEN, the first time)" : ""}`;
}
