import { unescape as percentDecode } from "node:querystring";
import { ModelFailure } from "../failure.js";

/** Where a server is, with its credentials held apart so that `url` is safe to show. */
export interface Address {
  url: string;
  /** Such as Azure's `?api-version=`, which goes after each route. It may be empty. */
  query: string;
  authorization?: string;
  /** Every form in which a server might echo the credentials. */
  secrets: readonly string[];
}

export const OLLAMA_CLOUD = "https://ollama.com";

/** Reads OLLAMA_HOST as people write it: `host`, `host:port`, `:port`, `0.0.0.0` or a URL. */
export function ollamaAddress(written: string, cloudKey?: string): Address {
  const unquoted = written.trim().replace(/^(["'])(.*)\1$/, "$2");
  const host = unquoted === "ollama.com" ? OLLAMA_CLOUD : unquoted;
  const hasScheme = host.includes("://");
  const authority = /^::1?$/.test(host) ? `[${host}]` : host.replace(/^:(?=\d)/, "127.0.0.1:");
  const url = parse(hasScheme ? host : `http://${authority}`, "OLLAMA_HOST");
  if (!hasScheme && !/:\d+(\/|$)/.test(authority)) url.port = "11434";
  // These tell a server to listen everywhere. Windows cannot connect to them.
  if (url.hostname === "0.0.0.0") url.hostname = "127.0.0.1";
  if (url.hostname === "[::]") url.hostname = "[::1]";
  return withKey(addressOf(url), url.origin === OLLAMA_CLOUD ? cloudKey : undefined);
}

/** Reads the base URL of an OpenAI-compatible server. One with no path means `/v1`, and a route on its end is dropped. */
export function compatibleAddress(written: string, setting: string, key?: string): Address {
  const url = parse(written.includes("://") ? written : `http://${written}`, setting);
  if (url.pathname === "/") url.pathname = "/v1";
  url.pathname = url.pathname.replace(/\/((chat\/)?completions|embeddings|models|responses)\/*$/, "");
  return withKey(addressOf(url), key);
}

export function hubAddress(written: string): Address {
  return addressOf(parse(written, "HF_ENDPOINT"));
}

export function proxyAddress(written: string): string {
  return parse(written.includes("://") ? written : `http://${written}`, "HTTPS_PROXY").href;
}

function withKey(address: Address, key: string | undefined): Address {
  return key ? { ...address, authorization: `Bearer ${key}`, secrets: [...address.secrets, key] } : address;
}

function parse(text: string, setting: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // An @ after the host means that a password with a raw / ? or # was read as part of the path.
  if (url && /^https?:$/.test(url.protocol) && !`${url.pathname}${url.search}${url.hash}`.includes("@")) return url;
  throw new ModelFailure(
    "bad request",
    `${setting} is not an HTTP address`,
    "Write it as http://host:port, and percent-encode any password.",
  );
}

function addressOf({ origin, pathname, search: query, searchParams, username, password }: URL): Address {
  const url = origin + pathname.replace(/\/+$/, "");
  const keys = [...searchParams]
    .filter(([name, value]) => value && /key|token|secret|sig|code/i.test(name))
    .map(([, value]) => value);
  if (!username && !password) return { url, query, secrets: keys };
  const basic = Buffer.from(percentDecode(`${username}:${password}`)).toString("base64");
  const secret = password || username;
  return { url, query, authorization: `Basic ${basic}`, secrets: [...keys, basic, secret, percentDecode(secret)] };
}
