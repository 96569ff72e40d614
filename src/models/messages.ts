import type { Question } from "./model.js";

/** A question as a chat, which both kinds of server take alike. */
export function messagesOf({ system, examples = [], prompt }: Question): { role: string; content: string }[] {
  return [
    ...(system ? [{ role: "system", content: system }] : []),
    ...examples.flatMap((example) => [
      { role: "user", content: example.prompt },
      { role: "assistant", content: example.answer },
    ]),
    { role: "user", content: prompt },
  ];
}
