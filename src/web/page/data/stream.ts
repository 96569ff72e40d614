import { useEffect, useState } from "preact/hooks";
import type { ServerEvents } from "../../shapes.js";

const RECONNECT_MS = 1000;

export interface Stream {
  hello?: ServerEvents["hello"];
  now?: ServerEvents["now"];
  lost: boolean;
}

/** Scenes come five times a second. The map reads them from here, so that they cause no Preact render. */
export const scenes: { latest?: ServerEvents["scene"]; listener?: (scene: ServerEvents["scene"]) => void } = {};

/** Listens to the server while the page is visible. A hidden page is sent nothing, and so draws nothing. */
export function useStream(): Stream {
  const [stream, setStream] = useState<Stream>({ lost: false });
  useEffect(() => {
    let source: EventSource | undefined;
    let retry: ReturnType<typeof setTimeout> | undefined;
    const change = (part: Partial<Stream>): void => setStream((before) => ({ ...before, ...part }));
    const on = <Name extends keyof ServerEvents>(name: Name, take: (data: ServerEvents[Name]) => void): void =>
      source?.addEventListener(name, ({ data }) => take(JSON.parse(data)));

    const disconnect = (): void => {
      clearTimeout(retry);
      source?.close();
    };
    const connect = (): void => {
      disconnect();
      if (document.hidden) return;
      source = new EventSource("api/events");
      on("hello", (hello) => change({ hello, lost: false }));
      on("now", (now) => change({ now }));
      on("scene", (scene) => {
        scenes.latest = scene;
        scenes.listener?.(scene);
      });
      // A browser gives up for good on an error status, such as a proxy's while the run restarts.
      source.onerror = () => {
        disconnect();
        change({ lost: true });
        retry = setTimeout(connect, RECONNECT_MS);
        void signInIfRefused();
      };
    };

    connect();
    document.addEventListener("visibilitychange", connect);
    return () => {
      document.removeEventListener("visibilitychange", connect);
      disconnect();
    };
  }, []);
  return stream;
}

/** An EventSource does not say why it failed. If the token has changed, a reload shows the form for the new one. */
async function signInIfRefused(): Promise<void> {
  const response = await fetch("api/now", { method: "HEAD" }).catch(() => undefined);
  if (response?.status === 401) location.reload();
}
