import { expect, it } from "vitest";
import { ollamaAddress } from "../../src/models/http/address.js";

it.each([
  ["box", "http://box:11434"],
  ["box:80", "http://box"],
  [" box:9000 ", "http://box:9000"],
  ['"box:9000"', "http://box:9000"],
  [":9000", "http://127.0.0.1:9000"],
  ["0.0.0.0", "http://127.0.0.1:11434"],
  ["::", "http://[::1]:11434"],
  ["[::1]:9000", "http://[::1]:9000"],
  ["https://box/ollama/", "https://box/ollama"],
  ["ada:secret@box", "http://box:11434"],
])("reads an OLLAMA_HOST of %s as %s", (written, url) => {
  expect(ollamaAddress(written).url).toBe(url);
});

it.each(["ftp://ada:secret@box", "http://ada:12/secret@box", "ada:secret@box:port"])(
  "refuses %s without repeating it",
  (written) => {
    expect(() => ollamaAddress(written)).toThrow(/^bad request: OLLAMA_HOST is not an HTTP address(?!.*secret)/);
  },
);
