import { useEffect, useRef, useState } from "preact/hooks";

export interface Fetched<Data> {
  data?: Data;
  error?: string;
}

/** GETs a path of the API, or POSTs `body` to it. An error is returned for the page to show, never thrown. */
export async function call<Data>(path: string, body?: object): Promise<Fetched<Data>> {
  const posted = body && {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  };
  try {
    const response = await fetch(`api/${path}`, posted);
    const reply = await response.json();
    return response.ok ? { data: reply } : { error: reply.error };
  } catch {
    return { error: "Firstlight did not answer. Is it still running?" };
  }
}

/**
 * Reads a path, and reads it again when `version` changes, at most once in `minIntervalMs`.
 * Versions come from the stream, so a page that is hidden, or whose world is paused, asks for nothing.
 */
export function useFetched<Data>(path: string, version: unknown, minIntervalMs = 2000): Fetched<Data> {
  const [fetched, setFetched] = useState<Fetched<Data>>({});
  const last = useRef({ path: "", at: 0 });
  useEffect(() => {
    const read = async (): Promise<void> => {
      // The page may have been hidden since this read was scheduled.
      if (document.hidden) return document.addEventListener("visibilitychange", read, { once: true });
      last.current = { path, at: performance.now() };
      const reply = await call<Data>(path);
      // A slow reply is still worth showing, unless the path has changed since.
      if (last.current.path === path) setFetched(reply);
    };
    const timer = setTimeout(
      read,
      last.current.path === path ? last.current.at + minIntervalMs - performance.now() : 0,
    );
    return () => {
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", read);
    };
  }, [path, version, minIntervalMs]);
  return fetched;
}
