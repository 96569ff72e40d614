import { timingSafeEqual } from "node:crypto";
import { createServer, type Server, type Socket } from "node:net";
import { encode, fatal, STARTUP_CODE, sizeOf, TYPE, typeOf } from "./wire.js";

/** Firstlight's own connections give this as their `application_name`. Any other connection is a reader's. */
export const OWN_APPLICATION = "firstlight shared session";

const MAX_HANDSHAKE_BYTES = 1024;
const ASK_FOR_PASSWORD = encode("R", "\0\0\0\x03");

/** Takes one statement of a client's: its messages, up to and including a query or a sync. */
export type Submit = (messages: Buffer[]) => void;

/** Where a client's statements run. `accept` sends the welcome, and every reply after it. */
export interface Sessions {
  shared: { accept(client: Socket): Submit };
  readers: { accept(client: Socket): Submit; cancel(key: Buffer): void };
}

/** Lets ordinary Postgres clients connect: checks the password, then hands each statement to the client's session. */
export function createSocketServer(password: string, sessions: Sessions): Server {
  return createServer({ noDelay: true }, (client) => {
    let kind: keyof Sessions | undefined;
    let submit: Submit | undefined;
    const statement: Buffer[] = [];

    const onStartup = (message: Buffer): void => {
      const code = message.length < 8 ? undefined : message.readUInt32BE(4);
      if (code === STARTUP_CODE.ssl || code === STARTUP_CODE.gss) {
        client.write("N");
      } else if (code === STARTUP_CODE.cancel) {
        sessions.readers.cancel(message.subarray(8));
        client.end();
      } else {
        kind = message.includes(`\0application_name\0${OWN_APPLICATION}\0`) ? "shared" : "readers";
        client.write(ASK_FOR_PASSWORD);
      }
    };

    const onMessage = (message: Buffer): void => {
      if (!kind) {
        onStartup(message);
      } else if (!submit) {
        if (isPassword(message, password)) submit = sessions[kind].accept(client);
        else client.end(fatal("28P01", "wrong password. It changes at each start, so read it again from door.json."));
      } else if (typeOf(message) === TYPE.terminate) {
        client.end();
      } else {
        statement.push(message);
        if ([TYPE.query, TYPE.sync].includes(typeOf(message))) submit(statement.splice(0));
      }
    };

    let unread: Buffer = Buffer.alloc(0);
    client.on("error", () => client.destroy());
    client.on("data", (bytes: Buffer) => {
      unread = Buffer.concat([unread, bytes]);
      for (let size = sizeOf(unread, !!kind); size; size = sizeOf(unread, !!kind)) {
        if (!client.writable || (!submit && size > MAX_HANDSHAKE_BYTES)) client.destroy();
        if (client.destroyed || size > unread.length) return;
        onMessage(unread.subarray(0, size));
        unread = unread.subarray(size);
      }
    });
  });
}

function isPassword(message: Buffer, password: string): boolean {
  const expected = encode("p", `${password}\0`);
  return message.length === expected.length && timingSafeEqual(message, expected);
}
