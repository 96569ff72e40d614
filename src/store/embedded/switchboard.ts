import { timingSafeEqual } from "node:crypto";
import { createServer, type Server, type Socket } from "node:net";
import type { PGlite } from "@electric-sql/pglite";
import {
  ASK_FOR_PASSWORD,
  encode,
  freeing,
  NOTIFICATION,
  READY,
  ROLLBACK,
  sizeOf,
  split,
  typeOf,
  WELCOME,
} from "./wire.js";

const LONGEST_GREETING = 1024;
const ENDS_A_STATEMENT = ["S", "Q"];
const GOODBYE = "X";

/**
 * PGlite has one session. This shares it among ordinary `pg` clients, in this process and in others: statements
 * take turns, a transaction keeps the session until it ends, and a notification goes to everybody.
 */
export function switchboard(db: PGlite, password: string): Server {
  const clients = new Set<Socket>();
  const waiting: { client: Socket; statement: Buffer }[] = [];
  let inTransaction: Socket | undefined;

  const execute = (client: Socket, statement: Buffer): void => {
    const messages = [...split(replyTo(db, statement))];
    const ready = messages.findLast((message) => typeOf(message) === READY);
    inTransaction = ready && ready.toString("latin1", 5) !== "I" ? client : undefined;
    const reply = messages.filter((message) => message === ready || ![READY, NOTIFICATION].includes(typeOf(message)));
    client.write(Buffer.concat(reply));
    for (const notification of messages.filter((message) => typeOf(message) === NOTIFICATION)) {
      for (const listener of clients) listener.write(notification);
    }
  };

  const serve = (): void => {
    for (;;) {
      const index = waiting.findIndex(({ client }) => client === (inTransaction ?? client));
      const [next] = index < 0 ? [] : waiting.splice(index, 1);
      if (!next) return;
      if (!next.client.destroyed) execute(next.client, next.statement);
    }
  };

  return createServer({ noDelay: true }, (client) => {
    const expected = encode("p", `${password}\0`);
    let greeted = false;
    const parts: Buffer[] = [];
    let unread: Buffer = Buffer.alloc(0);

    const receive = (message: Buffer): void => {
      if (!greeted) {
        greeted = true;
        client.write(ASK_FOR_PASSWORD);
      } else if (clients.has(client)) {
        if (typeOf(message) === GOODBYE) client.end();
        // Another client may have prepared the same statement in the one session.
        parts.push(...freeing(message), message);
        if (ENDS_A_STATEMENT.includes(typeOf(message)))
          waiting.push({ client, statement: Buffer.concat(parts.splice(0)) });
      } else if (message.length === expected.length && timingSafeEqual(message, expected)) {
        clients.add(client);
        client.write(WELCOME);
      } else {
        client.destroy();
      }
    };

    client.on("data", (bytes) => {
      unread = Buffer.concat([unread, bytes]);
      for (let size = sizeOf(unread, greeted); size && !client.destroyed; size = sizeOf(unread, greeted)) {
        if (!clients.has(client) && size > LONGEST_GREETING) client.destroy();
        if (size > unread.length) break;
        receive(unread.subarray(0, size));
        unread = unread.subarray(size);
      }
      serve();
    });
    client.on("error", () => client.destroy());
    client.on("close", () => {
      clients.delete(client);
      if (inTransaction === client) execute(client, ROLLBACK);
      serve();
    });
  });
}

/** Only the streaming call keeps nothing: PGlite's others parse each reply and hold it for ever. It ends at once. */
function replyTo(db: PGlite, statement: Buffer): Buffer {
  const chunks: Buffer[] = [];
  void db.execProtocolRawStream(statement, { syncToFs: false, onRawData: (bytes) => chunks.push(Buffer.from(bytes)) });
  return Buffer.concat(chunks);
}
