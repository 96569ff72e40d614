// JSON.parse rounds a 64-bit id, and turns 1.0 into 1. So a game's state goes in and out as text.

import type { FastifyRequest } from "fastify";
import type { Api } from "../index.js";

/** One member of a JSON object, as it was sent. */
export interface MemberText {
  text: string;
  /** How many objects and arrays its deepest value is in, within the member. */
  depth: number;
}

/** Has these routes keep the text of each JSON body. Returns the way to read one of a body's members as it was sent. */
export function keepBodyText(api: Api): (request: FastifyRequest, key: string) => MemberText | undefined {
  const texts = new WeakMap<FastifyRequest, string>();
  const parse = api.getDefaultJsonParser("error", "error");
  api.addContentTypeParser<string>("application/json", { parseAs: "string" }, (request, text, done) => {
    texts.set(request, text);
    void parse(request, text, done);
  });
  return (request, key) => memberText(texts.get(request) ?? "", key);
}

/**
 * Finds the last member of this name in a valid JSON object. A state may come with every tick, and a reviver that reads
 * each number's source takes several ticks over a large one.
 */
export function memberText(json: string, key: string): MemberText | undefined {
  let found: MemberText | undefined;
  let [depth, deepest, nameAt, valueAt] = [0, 0, 0, 0];
  for (let at = 0; at < json.length; at++) {
    const char = json[at];
    if (char === '"') {
      while (++at < json.length && json[at] !== '"') if (json[at] === "\\") at++;
    } else if (char === "{" || char === "[") {
      deepest = Math.max(deepest, depth);
      if (++depth === 1) nameAt = at + 1;
    } else if (depth > 1) {
      if (char === "}" || char === "]") depth--;
    } else if (char === ":") {
      [valueAt, deepest] = [at + 1, 0];
    } else if ((char === "," || char === "}") && valueAt > nameAt) {
      if (JSON.parse(json.slice(nameAt, valueAt - 1)) === key)
        found = { text: json.slice(valueAt, at).trim(), depth: deepest };
      nameAt = at + 1;
    }
  }
  return found;
}

/** Serializes a reply whose `state` is JSON text already. */
export function withStateText({ state, ...rest }: { state: string }): string {
  return `${JSON.stringify(rest).slice(0, -1)},"state":${state}}`;
}
