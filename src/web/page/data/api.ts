import { useEffect, useRef, useState } from "preact/hooks";
import type { Now } from "../../shapes.js";

export interface Fetched<Data> {
  data?: Data;
  error?: string;
}

/** GETs a path of the API, or POSTs `body` to it. An error is returned for the page to show, never thrown. */
export async function call<Data>(path: string, body?: object, signal?: AbortSignal): Promise<Fetched<Data>> {
  const posted = body && {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  };
  try {
    const response = await fetch(`api/${path}`, { ...posted, signal });
    const reply = await response.json();
    return response.ok ? { data: reply } : { error: reply.error };
  } catch {
    return signal?.aborted ? {} : { error: "Firstlight did not answer. Is it still running?" };
  }
}

/** A version for what is read from the store. It changes with each tick, and with each answer while there are no ticks. */
export function versionOf({ tick, ended_requests }: Now): string {
  return `${tick} ${ended_requests}`;
}

/** A version that changes by the clock. */
export function usePulse(everyMs: number): number {
  const [pulse, setPulse] = useState(1);
  useEffect(() => {
    const timer = setInterval(() => setPulse((before) => before + 1), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return pulse;
}

/**
 * Reads a path, and reads it again when `version` changes, at most once in `minIntervalMs`.
 * A page that is hidden asks for nothing.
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
