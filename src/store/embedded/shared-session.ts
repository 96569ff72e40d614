import type { Socket } from "node:net";
import type { PGlite } from "@electric-sql/pglite";
import type { Submit } from "./socket-server.js";
import { encode, execute, query, TYPE, typeOf, welcome } from "./wire.js";

export interface SharedSession {
  accept(client: Socket): Submit;
  readonly inTransaction: boolean;
}

/**
 * PGlite has one session. This shares it among Firstlight's own connections, from this process and from others:
 * statements take turns, a transaction keeps the session until it ends, and a notification goes to everybody.
 */
export function shareSession(db: PGlite): SharedSession {
  const clients = new Set<Socket>();
  const waiting: { client: Socket; statement: Buffer }[] = [];
  let transactionOwner: Socket | undefined;

  const run = (client: Socket, statement: Buffer): void => {
    const reply = execute(db, statement);
    const ready = reply.find((message) => typeOf(message) === TYPE.ready);
    transactionOwner = ready && ready.toString("latin1", 5) !== "I" ? client : undefined;
    client.write(Buffer.concat(reply.filter((message) => typeOf(message) !== TYPE.notification)));
    for (const notification of reply.filter((message) => typeOf(message) === TYPE.notification)) {
      for (const listener of clients) listener.write(notification);
    }
  };

  const runWaiting = (): void => {
    for (;;) {
      const index = waiting.findIndex(({ client }) => client === (transactionOwner ?? client));
      const [next] = index < 0 ? [] : waiting.splice(index, 1);
      if (!next) return;
      if (!next.client.destroyed) run(next.client, next.statement);
    }
  };

  return {
    accept: (client) => {
      clients.add(client);
      client.once("close", () => {
        clients.delete(client);
        if (transactionOwner === client) run(client, query("ROLLBACK"));
        runWaiting();
      });
      client.write(welcome());
      return (messages) => {
        waiting.push({ client, statement: Buffer.concat(messages.flatMap(replacingPrepared)) });
        runWaiting();
      };
    },
    get inTransaction() {
      return transactionOwner !== undefined;
    },
  };
}

/** Another client may have prepared a statement under the same name, so that name is closed first. */
function replacingPrepared(message: Buffer): Buffer[] {
  const name = typeOf(message) === TYPE.parse ? message.toString("utf8", 5, message.indexOf(0, 5)) : "";
  return name ? [encode("C", `S${name}\0`), message] : [message];
}
