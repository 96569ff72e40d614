/** Just enough of Postgres's wire protocol to tell its messages apart. */

export const NOTIFICATION = "A";
export const READY = "Z";

export function typeOf(message: Buffer): string {
  return String.fromCharCode(message[0] as number);
}

export function encode(type: string, body: Buffer | string): Buffer {
  const message = Buffer.concat([Buffer.from(type), Buffer.alloc(4), Buffer.from(body)]);
  message.writeInt32BE(message.length - 1, 1);
  return message;
}

/** The length of the message at the front, once its header is there. A connection's first has no type byte. */
export function sizeOf(bytes: Buffer, typed: boolean): number | undefined {
  const offset = typed ? 1 : 0;
  return bytes.length < offset + 4 ? undefined : offset + Math.max(4, bytes.readUInt32BE(offset));
}

export function* split(bytes: Buffer): Generator<Buffer> {
  for (let rest = bytes, size = sizeOf(rest, true); size; rest = rest.subarray(size), size = sizeOf(rest, true)) {
    yield rest.subarray(0, size);
  }
}

/** If this message prepares a statement under a name, the one that frees that name. */
export function freeing(message: Buffer): Buffer[] {
  const name = typeOf(message) === "P" ? message.toString("utf8", 5, message.indexOf(0, 5)) : "";
  return name ? [encode("C", `S${name}\0`)] : [];
}

export const ASK_FOR_PASSWORD = encode("R", "\0\0\0\x03");
/** psql words its own queries by these. The version is that of the pinned PGlite. */
const PARAMETERS = Object.entries({
  server_version: "19.0",
  client_encoding: "UTF8",
  standard_conforming_strings: "on",
});
export const WELCOME = Buffer.concat([
  encode("R", "\0\0\0\0"),
  ...PARAMETERS.map(([name, value]) => encode("S", `${name}\0${value}\0`)),
  encode(READY, "I"),
]);
export const ROLLBACK = encode("Q", "ROLLBACK\0");
