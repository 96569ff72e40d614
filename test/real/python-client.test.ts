import { expect, it, onTestFinished } from "vitest";
import { emptyStoreIn, MAIN, ROOT, start } from "../support/shell.js";
import { startStandIn } from "../support/stand-in.js";

it("the Python client walks a gift to somebody through serve, and takes up its state again after a restart", async () => {
  const standIn = await startStandIn({
    answer: () => ({ odds: { "Inés gives": 1, "Inés picks a plum": 1e-6, rests: 1e-12 } }),
  });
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

  expect(await play(120)).toMatch(/^Inés picked a plum\n(.*\n)*Inés walked to the market\nInés gave Big Tam a plum\n/);
  expect(await play(1)).toMatch(/tick 121: .*"2": \{"at": "market", "basket": \["plum"/);
});
