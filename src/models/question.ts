/** An earlier question and its answer. A small model learns far more from these than from instructions. */
export interface Example {
  prompt: string;
  answer: string;
}

/** What is sent to a model. */
export interface Question {
  /** Fixed text that goes first, so that the server's prompt cache holds it. The examples are fixed text too. */
  system?: string;
  examples?: readonly Example[];
  prompt: string;
  /** A server that can is to continue `prompt` as it stands, with no chat template round it. */
  raw?: boolean;
  /** A JSON Schema for the answer. A server may ignore it. */
  schema?: object;
  /** The answer ends before the first of these. See `stopsOf` for the default. */
  stop?: readonly string[];
  limit: number;
  context: number;
  /** A back end that can count tokens calls a prompt too long if it leaves fewer than this for the answer. */
  room?: number;
  temperature: number;
  seed: number;
  /** Left to the server when absent. */
  repeatPenalty?: number;
  /** Tokens allowed for thinking, on top of `limit`. 0 turns thinking off. */
  thinking: number;
}

/** The whole question as one text, which `prompt_sha256` is the hash of. */
export function textOf({ system, examples = [], prompt }: Question): string {
  return [system ?? [], examples.map((example) => `${example.prompt}\n${example.answer}`), prompt].flat().join("\n\n");
}

/** Raw text has no turn to end, so it ends with its line. A JSON object may span lines, and its grammar ends it. */
export function stopsOf({ stop, raw, schema }: Question): readonly string[] {
  const isObject = schema !== undefined && "type" in schema && schema.type === "object";
  return stop ?? (raw && !isObject ? ["\n"] : []);
}

export interface Message {
  role: "system" | "user" | "assistant";
  content: string;
}

/** The whole question as a chat. */
export function messagesOf({ system, examples = [], prompt }: Question): Message[] {
  return [
    ...(system ? [{ role: "system", content: system } as const] : []),
    ...examples.flatMap((example): Message[] => [
      { role: "user", content: example.prompt },
      { role: "assistant", content: example.answer },
    ]),
    { role: "user", content: prompt },
  ];
}
