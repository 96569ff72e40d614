// npx tsx examples/keep/play.ts [TICKS] [DATA]. Run it again, and the keep goes on from where it stopped.
import { openPlanner } from "firstlight";
import { keep } from "./game.js";

const [ticks = "600", data = ".firstlight/keep"] = process.argv.slice(2);

const planner = await openPlanner(keep, { data });
try {
  planner.events.on("row", (row, words) => console.log(`tick ${row.tick}: ${row.villager} ${words}`));
  await planner.clock.run(planner.world.tick, { ticks: Number(ticks) });
  for (const { name, bag } of planner.world.people) console.log(`${name} holds ${bag.join(", ") || "nothing"}`);
  const { tick, accepted, refused } = await planner.finish();
  console.log(`${tick} ticks, ${accepted} plans accepted and ${refused} refused`);
} finally {
  await planner.close();
}
