import { createReadStream, createWriteStream } from "node:fs";
import { rename } from "node:fs/promises";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream/promises";
import { Fault, Misuse, messageOf } from "../base/errors.js";
import type { Exchange } from "../store/queries/history.js";
import { upgradeExchange, upgradeHeader } from "./format-1.js";
import type { Header, Recording } from "./recording.js";

const FORMAT = { format: "firstlight recording", version: 2 };

/** JSON Lines: a header, then an exchange a line. The file gets its name only once it is whole. */
export async function writeRecording({ header, exchanges }: Recording, file: string): Promise<number> {
  let count = 0;
  async function* lines(): AsyncGenerator<string> {
    const note = "Every answer here was written by the model that its row names.";
    yield `${JSON.stringify({ ...FORMAT, note, ...header })}\n`;
    for await (const exchange of exchanges()) {
      count++;
      yield `${JSON.stringify(exchange)}\n`;
    }
    yield `${JSON.stringify({ exchanges: count })}\n`;
  }
  await pipeline(lines, createWriteStream(`${file}.part`));
  await rename(`${file}.part`, file);
  return count;
}

export async function readRecording(file: string): Promise<Recording> {
  const entries = entriesOf(file);
  const { value: header } = await entries.next();
  await entries.return(undefined);
  if (header?.format !== FORMAT.format || !header.founding || ![header.checkpoints, header.runs].every(Array.isArray)) {
    throw new Misuse(`${file} is not a recording. Make one with the export command.`);
  }
  const old = header.version === 1;
  if (!old && header.version !== FORMAT.version)
    throw new Fault(`${file} is a recording of a newer format (${header.version}). Upgrade Firstlight.`);
  const current = old ? upgradeHeader(header as unknown as Header) : (header as unknown as Header);
  return {
    header: current,
    async *exchanges() {
      let count = 0;
      for await (const entry of entriesOf(file)) {
        if (entry.exchanges === count) return;
        if (!("asking" in entry)) continue;
        count++;
        yield old ? upgradeExchange(entry, current) : (entry as unknown as Exchange);
      }
      throw new Fault(`${file} is cut short or has lost lines: ${count} exchanges are left in it. Export it again.`);
    },
  };
}

async function* entriesOf(file: string): AsyncGenerator<Record<string, unknown>, undefined> {
  const input = createReadStream(file);
  let number = 0;
  try {
    for await (const line of createInterface({ input, crlfDelay: Infinity })) {
      number++;
      // Trimming also drops a byte-order mark.
      if (line.trim() !== "") yield { ...JSON.parse(line.trim()) };
    }
  } catch (error) {
    const cause = error instanceof SyntaxError ? `line ${number} is not JSON` : messageOf(error);
    throw new Misuse(`cannot read the recording ${file}: ${cause}. Make one with the export command.`);
  } finally {
    input.destroy();
  }
}
