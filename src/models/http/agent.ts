import { type Agent, type Dispatcher, EnvHttpProxyAgent } from "undici";
import type { Environment } from "../model.js";
import { proxyAddress } from "./address.js";

/** Only HTTPS goes through a proxy. A server on plain HTTP is on the local network, where a proxy cannot reach it. */
export function agentFor(env: Environment, options: Agent.Options): Dispatcher {
  const proxy = (env.https_proxy || env.HTTPS_PROXY)?.trim();
  const noProxy = `localhost,127.0.0.1,[::1],${env.no_proxy || env.NO_PROXY || ""}`;
  return new EnvHttpProxyAgent({ ...options, httpProxy: "", httpsProxy: proxy ? proxyAddress(proxy) : "", noProxy });
}
