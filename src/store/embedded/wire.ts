// As much of Postgres's wire protocol as is needed to accept a connection and pass its messages to PGlite.
// https://www.postgresql.org/docs/current/protocol-message-formats.html

import type { PGlite } from "@electric-sql/pglite";

/** The major version of the Postgres inside the pinned PGlite. A test checks it. */
export const POSTGRES_MAJOR = "19";

/** The first byte of a message is its type. */
export const TYPE = { notification: "A", parse: "P", query: "Q", sync: "S", terminate: "X", ready: "Z" };

/** A connection's first message has no type. It has one of these codes, or a protocol version. */
export const STARTUP_CODE = { cancel: 80877102, ssl: 80877103, gss: 80877104 };

export function typeOf(message: Buffer): string {
  return String.fromCharCode(message[0] as number);
}

export function encode(type: string, body: Buffer | string): Buffer {
  const message = Buffer.concat([Buffer.from(type), Buffer.alloc(4), Buffer.from(body)]);
  message.writeInt32BE(message.length - 1, 1);
  return message;
}

/** The length of the first message in `bytes`, once its header has arrived. */
export function sizeOf(bytes: Buffer, typed: boolean): number | undefined {
  const offset = typed ? 1 : 0;
  return bytes.length < offset + 4 ? undefined : offset + Math.max(4, bytes.readUInt32BE(offset));
}

function* split(bytes: Buffer): Generator<Buffer> {
  for (let rest = bytes, size = sizeOf(rest, true); size; rest = rest.subarray(size), size = sizeOf(rest, true)) {
    yield rest.subarray(0, size);
  }
}

/** The reply to a password: some settings, the key for cancelling a query if there is one, and "ready". */
export function welcome(cancelKey?: Buffer): Buffer {
  // psql chooses the SQL behind its backslash commands by these.
  const settings = {
    server_version: `${POSTGRES_MAJOR}.0`,
    client_encoding: "UTF8",
    standard_conforming_strings: "on",
  };
  return Buffer.concat([
    encode("R", "\0\0\0\0"),
    ...Object.entries(settings).map(([name, value]) => encode("S", `${name}\0${value}\0`)),
    ...(cancelKey ? [encode("K", cancelKey)] : []),
    encode(TYPE.ready, "I"),
  ]);
}

/** An error after which the connection is closed. `code` is its SQLSTATE. */
export function fatal(code: string, text: string): Buffer {
  return encode("E", `SFATAL\0VFATAL\0C${code}\0M${text}\0\0`);
}

export function notice(text: string): Buffer {
  return encode("N", `SNOTICE\0VNOTICE\0C00000\0M${text}\0\0`);
}

export function query(text: string): Buffer {
  return encode(TYPE.query, `${text}\0`);
}

/** Runs messages that end in a query or a sync, and returns the reply's. `onBytes` is told of each chunk's size. */
export function execute(db: PGlite, messages: Uint8Array, onBytes?: (bytes: number) => void): Buffer[] {
  const chunks: Buffer[] = [];
  const onRawData = (bytes: Uint8Array): void => {
    onBytes?.(bytes.length);
    chunks.push(Buffer.from(bytes));
  };
  // PGlite's other calls keep every reply in memory. This one has finished by the time that it returns its promise.
  void db.execProtocolRawStream(messages, { syncToFs: false, onRawData });
  const reply = [...split(Buffer.concat(chunks))];
  // After an error PGlite says "ready" twice, and a client would take the second for the end of its next statement.
  const ready = reply.findLast((message) => typeOf(message) === TYPE.ready);
  return reply.filter((message) => message === ready || typeOf(message) !== TYPE.ready);
}
