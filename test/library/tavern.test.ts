import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, it, onTestFinished } from "vitest";
import { tavern } from "../../examples/tavern/game.js";
import { emptyStoreIn, ROOT } from "../support/shell.js";
import { startStandIn } from "../support/stand-in.js";

const SEED = "3";

it("leaves the key where it lies, unless somebody chooses to move it", () => {
  const world = tavern(SEED, false).world(undefined, null);
  const before = structuredClone(world.state);
  for (let tick = 0; tick < 600; tick++) world.tick([]);
  expect(world.state).toMatchObject({ people: before.people, roomOf: before.roomOf });
});

it("can be won from a terminal, saved and loaded, and lets no model's words drive the terminal", async () => {
  const { state, person } = tavern(SEED, true).world(undefined, null);
  const { purseBehind, news } = state;
  const witness = person(news.find(({ text }) => text.includes(purseBehind)).character).name;
  let errand = false;
  const model = await startStandIn({
    answer: ({ prompt, choices }) => {
      if (!choices && prompt.includes("Clear it")) return JSON.stringify({ says: "\u001b[2J" });
      if (!choices) return JSON.stringify({ says: `\u202e${/behind the \w+/.exec(prompt)?.[0] ?? "Not me"}.` });
      return {
        odds: { ...(errand && { "gives Marta the cellar key": 1, "picks up the cellar key": 1 }), sings: 1e-9 },
      };
    },
  });
  onTestFinished(model.close);
  const args = ["--liftoff-only", "examples/tavern/play.ts", SEED, emptyStoreIn()];
  const game = spawn(process.execPath, args, { cwd: ROOT, env: { PATH: process.env.PATH, OLLAMA_HOST: model.url } });
  onTestFinished(() => void game.kill("SIGKILL"));
  let shown = "";
  for (const stream of [game.stdout, game.stderr]) stream.setEncoding("utf8").on("data", (text) => (shown += text));
  const type = async (line, expected) => {
    const from = shown.length;
    game.stdin.write(`${line}\n`);
    await expect.poll(() => shown.slice(from)).toMatch(expected);
  };

  await expect.poll(() => model.generated.length).toBeGreaterThan(0);
  await type("/save before", /Saved at tick \d+/);
  await type("a".repeat(401), /too much to say/);
  await type(`${witness}, where is my purse?\u001b[A`, `${witness} to Traveller: "\\u202ebehind the ${purseBehind}."`);
  await type(`/search ${purseBehind}`, /The cellar is locked/);
  await type("Gorm, hello. Clear it.", /Gorm is silent: .*a control character/);
  errand = true;
  await type("Marta, hello.", /Wren gave Marta the cellar key/);
  errand = false;
  await type("/search the floor", /cobwebs/);
  await type(`/search ${purseBehind}`, /You have won/);
  await type("/load befor", /there is no slot "befor"/);
  await type(`/load before\n/search ${purseBehind}`, /The cellar is locked/);
  game.stdin.write("/quit\n");
  expect(await once(game, "close")).toEqual([0, null]);
  expect(shown.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
});
