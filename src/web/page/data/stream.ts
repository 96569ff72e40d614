import { useEffect, useState } from "preact/hooks";
import type { Frames } from "../../frames.js";

const RECONNECT_MS = 1000;

export interface Stream {
  hello?: Frames["hello"];
  now?: Frames["now"];
  lost: boolean;
}

/** Scenes come too often to go through the view library, so the map takes them from here. */
export const scenes: { latest?: Frames["scene"]; listener?: (scene: Frames["scene"]) => void } = {};

/** Listens to the server for as long as the page is in sight. A hidden page is sent nothing, and so draws nothing. */
export function useStream(): Stream {
  const [stream, setStream] = useState<Stream>({ lost: false });
  useEffect(() => {
    let source: EventSource | undefined;
    let retry: ReturnType<typeof setTimeout> | undefined;
    const change = (part: Partial<Stream>): void => setStream((before) => ({ ...before, ...part }));
    const on = <Name extends keyof Frames>(name: Name, take: (frame: Frames[Name]) => void): void =>
      source?.addEventListener(name, ({ data }) => take(JSON.parse(data)));

    const hangUp = (): void => {
      clearTimeout(retry);
      source?.close();
    };
    const connect = (): void => {
      hangUp();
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
        hangUp();
        change({ lost: true });
        retry = setTimeout(connect, RECONNECT_MS);
      };
    };

    connect();
    document.addEventListener("visibilitychange", connect);
    return () => {
      document.removeEventListener("visibilitychange", connect);
      hangUp();
    };
  }, []);
  return stream;
}
