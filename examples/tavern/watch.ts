// node examples/tavern/watch.ts [SEED] [TICKS] [DATA]. An evening with no player. Run it again, and it goes on.
import { openPlanner, printable } from "firstlight";
import { tavern } from "./game.ts";

const [seed = "1", ticks = "600", data = `.firstlight/tavern-watched-${seed}`] = process.argv.slice(2);

const planner = await openPlanner(tavern(seed, false), { data });
try {
  planner.events.on("row", (row, words) => console.log(printable(`tick ${row.tick}: ${row.villager} ${words}`)));
  await planner.clock.run(planner.world.tick, { ticks: Number(ticks) });
  for (const { name, bag } of planner.world.state.people) console.log(`${name} holds ${bag.join(", ") || "nothing"}`);
  const { tick, accepted, refused } = await planner.finish();
  console.log(`${tick} ticks, ${accepted} plans accepted and ${refused} refused`);
} finally {
  await planner.close();
}
