import { once } from "node:events";
import { createServer } from "node:http";
import { request } from "undici";
import { expect, it, onTestFinished } from "vitest";
import { compatibleAddress, ollamaAddress } from "../../src/models/http/address.js";
import { agentFor } from "../../src/models/http/agent.js";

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
  ["ollama.com", "https://ollama.com"],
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

it("sends OLLAMA_API_KEY to Ollama's cloud and to no other host", () => {
  expect(["ollama.com", "box"].map((host) => ollamaAddress(host, "key").authorization)).toEqual([
    "Bearer key",
    undefined,
  ]);
});

it.each([
  ["box:8080", "http://box:8080/v1"],
  ["https://box/v1/chat/completions", "https://box/v1"],
  ["https://box/api/v1/embeddings/", "https://box/api/v1"],
  ["https://box/chat/completions", "https://box"],
])("reads a base URL of %s as %s", (written, url) => {
  expect(compatibleAddress(written, "URL").url).toBe(url);
});

it.each([
  ["https://api.example.com", "", true],
  ["https://api.example.com", "ample.com, example.com:8443", true],
  ["https://api.example.com", "other,Example.com", false],
  ["https://api.example.com", ".example.com:443", false],
  ["https://api.example.com", "*", false],
  ["https://localhost:8443", "", false],
  ["http://ollama:11434", "", false],
])("sends %s through HTTPS_PROXY under a NO_PROXY of %j: %s", async (url, NO_PROXY, proxied) => {
  const proxy = createServer().on("connect", (_, socket) => socket.end("HTTP/1.1 403 Forbidden\r\n\r\n"));
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const connect = (_, done) => done(new Error("went direct"), null);
  const dispatcher = agentFor({ HTTPS_PROXY: `127.0.0.1:${proxy.address().port}`, NO_PROXY }, { connect });
  await expect(request(url, { dispatcher })).rejects.toThrow(proxied ? /403/ : "went direct");
});
