import { Agent, type Dispatcher, ProxyAgent } from "undici";
import type { Environment } from "../model.js";
import { proxyAddress } from "./address.js";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** Connections to one server. undici's own EnvHttpProxyAgent prints a warning in the last release for Node 20. */
export function agentFor(url: string, env: Environment, options: Agent.Options): Dispatcher {
  const uri = proxyFor(url, env);
  return uri ? new ProxyAgent({ ...options, uri }) : new Agent(options);
}

/** Only HTTPS goes through a proxy. A server on plain HTTP is on the local network, where a proxy cannot reach it. */
export function proxyFor(url: string, env: Environment): string | undefined {
  const { protocol, hostname, port } = new URL(url);
  const proxy = (env.https_proxy || env.HTTPS_PROXY)?.trim();
  if (!proxy || protocol !== "https:" || LOOPBACK.test(hostname)) return undefined;
  const exempt = (env.no_proxy || env.NO_PROXY || "").toLowerCase().split(/[\s,]+/);
  const names = [`.${hostname}`, `.${hostname}:${port || 443}`];
  const covers = (entry: string): boolean => names.some((name) => name.endsWith(`.${entry.replace(/^\*?\./, "")}`));
  return exempt.some((entry) => entry === "*" || covers(entry)) ? undefined : proxyAddress(proxy);
}
