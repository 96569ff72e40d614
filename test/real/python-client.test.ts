import { expect, it, onTestFinished } from "vitest";
import { emptyStoreIn, MAIN, ROOT, start } from "../support/shell.js";
import { startStandIn } from "../support/stand-in.js";

it("the Python client gets a gift and a reply through serve, and takes up its state again after a restart", async () => {
  const standIn = await startStandIn({
    answer: ({ prompt, choices }) => {
      if (!choices) return '{"says":"Good day, Tam."}';
      return prompt.includes("gave Tam") ? { choose: "picks a pear" } : { odds: { gives: 1, "picks a plum": 1e-6 } };
    },
  });
  onTestFinished(standIn.close);
  const args = [MAIN, "serve", "examples/http/game.json", "--port", "0", "--data", emptyStoreIn()];
  const setting = { cwd: ROOT, env: { OLLAMA_HOST: standIn.url, FIRSTLIGHT_TOKEN: "only-for-this-test" } };

  const play = async (ticks: number): Promise<string> => {
    const server = start(process.execPath, args, setting);
    const [address] = await server.says(/http:\S+(?=\n)/);
    await server.says(/planning with/);
    const typing = { ...setting, input: "Good day!\n" };
    const client = await start("python3", ["examples/http/client.py", address, String(ticks)], typing).ended;
    server.child.kill("SIGINT");
    expect([client, await server.ended]).toMatchObject([{ code: 0, err: "" }, { code: 0 }]);
    return client.out;
  };

  const played = await play(120);
  expect(played).toMatch(/Inés picked a plum\n(.*\n)*Inés gave Tam a plum\n/);
  expect(played).toContain("Inés: 'Good day, Tam.'");
  expect(await play(1)).toMatch(/tick 121: her basket holds .*'pear': [1-9]/);
});
