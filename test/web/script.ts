import { type Asked, type Reply, usualAnswer } from "../support/stand-in.js";

export const MARKUP = '=1+1 <img src="x" onerror="document.title=1"><b>bold</b>';
export const LINE = "The pond is warm today.";

/** A model whose villagers greet whoever they may, and answer in kind. */
export function sociable(asked: Asked): Reply {
  const schema = JSON.stringify(asked.format);
  if (schema.includes('"says"')) return JSON.stringify({ says: LINE });
  if (schema.includes('"statements"')) {
    const from = [Number(asked.prompt.match(/^\W*(\d+)\W /m)?.[1])];
    return JSON.stringify({ statements: [{ from, text: "The days here are all alike." }] });
  }
  const [, hearer] = schema.match(/say \(?(?:\?:)?([A-Z]\w+)/) ?? [];
  return hearer ? `"say ${hearer}, wait, go square because I am friendly"` : usualAnswer(asked);
}

/** Gives this reply to the next request for a plan, and is sociable from then on. */
export function once(reply: Reply): (asked: Asked) => Reply {
  let given = false;
  return (asked) => {
    if (given || /"says"|"statements"/.test(JSON.stringify(asked.format))) return sociable(asked);
    given = true;
    return reply;
  };
}
