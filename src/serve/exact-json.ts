// JSON.parse rounds numbers, and Node 20 cannot give their source. So a game's state goes in and out as text.

import type { FastifyRequest } from "fastify";
import { parseTree } from "jsonc-parser";
import type { Api } from "../index.js";

/** Has these routes keep the text of each JSON body. Returns the way to read one of a body's members as it was sent. */
export function keepBodyText(api: Api): (request: FastifyRequest, key: string) => string | undefined {
  const texts = new WeakMap<FastifyRequest, string>();
  const parse = api.getDefaultJsonParser("error", "error");
  api.addContentTypeParser<string>("application/json", { parseAs: "string" }, (request, text, done) => {
    texts.set(request, text);
    void parse(request, text, done);
  });
  return (request, key) => {
    const text = texts.get(request) ?? "";
    const members = parseTree(text)?.children?.map(({ children = [] }) => children);
    const [, value] = members?.findLast(([name]) => name?.value === key) ?? [];
    return value && text.slice(value.offset, value.offset + value.length);
  };
}

/** Serializes a reply whose `state` is JSON text already. */
export function withStateText({ state, ...rest }: { state: string }): string {
  return `${JSON.stringify(rest).slice(0, -1)},"state":${state}}`;
}
