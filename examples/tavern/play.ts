// node examples/tavern/play.ts [SEED] [DATA]. Run it again, and the evening goes on from where it stopped.
import { clearLine, createInterface, cursorTo } from "node:readline";
import { type Happened, type Order, openPage, openPlanner, printable, type Said } from "firstlight";
import { KEY, type Person, tavern } from "./game.ts";
import { LOCALS, MARTA, YOU } from "./people.ts";

const HELP = "Talk to Marta, Wren, Gorm or Aldous by name. Or: /search PLACE, /save NAME, /load NAME, /new, /quit.";
const LONGEST_SAID = 400;

const [seed = "1", data = `.firstlight/tavern-${seed}`] = process.argv.slice(2);
const terminal = createInterface({ input: process.stdin, output: process.stdout });
const lines = terminal[Symbol.asyncIterator]();
const closing = new AbortController();
terminal.on("close", () => closing.abort());

/** Prints above what is being typed. `printable` keeps a model's words from driving the terminal. */
function show(line: string): void {
  if (terminal.terminal) {
    cursorTo(process.stdout, 0);
    clearLine(process.stdout, 0);
  }
  console.log(printable(line));
  if (terminal.terminal && !closing.signal.aborted) terminal.prompt(true);
}

const planner = await openPlanner(tavern(seed, true), { data, log: { info: show, warn: show } });
const page = await openPage(planner);
// A load replaces `planner.world`, so nothing holds on to it.
const person = (id: number): Person => planner.world.person(id);
const toSay: Said[] = [];
let partner = MARTA;

planner.events.on("spoken", (speaker, hearer, words) => {
  if (person(speaker).room === person(YOU).room) show(`${person(speaker).name} to ${person(hearer).name}: "${words}"`);
});
planner.events.on("unanswered", (_you, hearer, _words, why) => show(`${person(hearer).name} is silent: ${why}`));

function tick(orders: readonly Order[]): Happened {
  const happened = planner.world.tick(orders);
  for (const { character, text } of happened.memories ?? []) if (character === YOU) show(`${text}.`);
  const said = toSay.splice(0, 1);
  for (const { name, room } of said.map(({ hearer }) => person(hearer))) {
    if (room !== person(YOU).room) show(`You find ${name} in the ${room}.`);
    person(YOU).room = room;
  }
  // Whoever is spoken to stops to listen, and then thinks again about what to do.
  return { ...happened, said, interrupted: said.map(({ hearer }) => hearer) };
}

/** Speaks to whoever the words begin by naming, or else to the same person as before. */
function say(words: string): void {
  partner = LOCALS.find(({ name }) => words.toLowerCase().startsWith(name.toLowerCase()))?.id ?? partner;
  if (words.length > LONGEST_SAID) show("That is too much to say in one breath.");
  else toSay.push({ speaker: YOU, hearer: partner, words });
}

function search(place: string): string {
  if (![MARTA, YOU].some((id) => person(id).bag.includes(KEY))) return "The cellar is locked, and Marta has no key.";
  return place.includes(planner.world.state.purseBehind) ? "Your purse! You have won." : "Nothing there but cobwebs.";
}

async function obey(line: string): Promise<void> {
  const [, command, rest] = /^\/(\w*)\s*(.*)/.exec(line) ?? [];
  if (command === undefined) say(line);
  else if (command === "search" && rest) show(search(rest.toLowerCase()));
  else if (command === "save") show(`Saved at tick ${(await planner.save(rest || "quick")).tick}.`);
  else if (command === "load") await planner.load(rest || "quick");
  else if (command === "new") await planner.newGame();
  else if (command === "quit") terminal.close();
  else show(HELP);
}

async function listen(): Promise<void> {
  for await (const line of lines)
    if (line.trim()) await obey(printable(line.trim().normalize())).catch((error) => show(error.message));
}

try {
  show(`See what everybody is thinking at ${page.address}`);
  show("You wake at the Drowned Rat, and your purse is gone. Somebody here must have seen something.");
  show(HELP);
  await Promise.all([listen(), planner.clock.run(tick, { signal: closing.signal })]);
} finally {
  terminal.close();
  await page.close();
  await planner.close();
}
