import type { Writable } from "node:stream";
import type { Hello, ServerEvents } from "./shapes.js";

/** A client that has read nothing for this long is dropped. Its browser connects again when it can. */
export const STALLED_MS = 5000;

/** The open connections of /api/events. */
export interface SseClients {
  add(client: Writable, hello: Hello): void;
  /** An event holds the whole state, so a client that is behind can skip it, and an unchanged one is not sent. */
  send<Name extends keyof ServerEvents>(name: Name, data: ServerEvents[Name]): void;
  readonly size: number;
  close(): void;
}

export function createSseClients(): SseClients {
  const clients = new Map<Writable, { lastSent: Map<string, string>; behindSince?: number }>();
  const format = (name: string, data: object): string => `event: ${name}\ndata: ${JSON.stringify(data)}\n\n`;
  return {
    add: (client, hello) => {
      clients.set(client, { lastSent: new Map() });
      client.once("close", () => clients.delete(client)).write(format("hello", hello));
    },
    send: (name, data) => {
      const text = format(name, data);
      for (const [client, state] of clients) {
        state.behindSince = client.writableNeedDrain ? (state.behindSince ?? Date.now()) : undefined;
        if (state.behindSince !== undefined) {
          if (Date.now() - state.behindSince >= STALLED_MS) client.destroy();
        } else if (state.lastSent.get(name) !== text) {
          state.lastSent.set(name, text);
          client.write(text);
        }
      }
    },
    get size() {
      return clients.size;
    },
    close: () => {
      for (const client of clients.keys()) client.destroy();
    },
  };
}
