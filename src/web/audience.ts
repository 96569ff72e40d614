import type { Writable } from "node:stream";
import type { Frames } from "./frames.js";

/** A client that has taken nothing for this long is dropped. Its browser connects again when it can. */
export const STALLED_MS = 5000;

/** Those who listen to server-sent events. */
export interface Audience {
  join(client: Writable, hello: Frames["hello"]): void;
  /** Each frame is whole, so a client that is behind skips it, and one that has it already is not sent it again. */
  send<Name extends keyof Frames>(name: Name, frame: Frames[Name]): void;
  readonly size: number;
  close(): void;
}

export function openAudience(): Audience {
  const seats = new Map<Writable, { has: Map<string, string>; behindSince?: number }>();
  const event = (name: string, frame: object): string => `event: ${name}\ndata: ${JSON.stringify(frame)}\n\n`;
  return {
    join: (client, hello) => {
      seats.set(client, { has: new Map() });
      client.once("close", () => seats.delete(client)).write(event("hello", hello));
    },
    send: (name, frame) => {
      const text = event(name, frame);
      for (const [client, seat] of seats) {
        seat.behindSince = client.writableNeedDrain ? (seat.behindSince ?? Date.now()) : undefined;
        if (seat.behindSince !== undefined) {
          if (Date.now() - seat.behindSince >= STALLED_MS) client.destroy();
        } else if (seat.has.get(name) !== text) {
          seat.has.set(name, text);
          client.write(text);
        }
      }
    },
    get size() {
      return seats.size;
    },
    close: () => {
      for (const client of seats.keys()) client.destroy();
    },
  };
}
