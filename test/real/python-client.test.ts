import { expect, it, onTestFinished } from "vitest";
import { emptyStoreIn, MAIN, ROOT, start } from "../support/shell.js";
import { startStandIn } from "../support/stand-in.js";

it("the Python client plays through serve, and takes up its state again after a restart", async () => {
  const standIn = await startStandIn({ answer: () => '"why not: pick green apple"' });
  onTestFinished(standIn.close);
  const args = [MAIN, "serve", "examples/http/game.json", "--port", "0", "--data", emptyStoreIn()];
  const setting = { cwd: ROOT, env: { OLLAMA_HOST: standIn.url, FIRSTLIGHT_TOKEN: "only-for-this-test" } };

  const play = async (ticks: number): Promise<string> => {
    const server = start(process.execPath, args, setting);
    const [address] = await server.says(/http:\S+(?=\n)/);
    const client = await start("python3", ["examples/http/client.py", address, String(ticks)], setting).ended;
    server.child.kill("SIGINT");
    expect([client, await server.ended]).toMatchObject([{ code: 0, err: "" }, { code: 0 }]);
    return client.out;
  };

  expect(await play(60)).toContain("Inés picked a green apple");
  expect(await play(1)).toMatch(/tick 61: \{"1": \["green apple"/);
});
