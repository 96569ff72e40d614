import { type CastMember, type VillageConfig, VillageError } from "./config.js";
import { pick, rngFor, shuffled } from "./random.js";

const HEADS =
  "Al Bar Bel Bren Cal Cor Dal Dor Ed El Fen Gar Hal Har Il Jor Kel Lor Mar Mer Nor Or Per Ren Sel Tal Tor Ul Vel Wil Yar Zel";
const TAILS =
  "a an by da den do dric en et ia ic ie in is ka ko la len ley lo ma mon na ney o on ra ric sa son ta ton us va vin wen";

const TRAITS = [
  "Generous, gives food away.",
  "Greedy, takes from others.",
  "Chatty, loves to talk.",
  "Shy, stays at home.",
  "Nosy, watches people.",
  "Restless, always walking.",
  "Kind, feeds the thin.",
  "Dreamy, loves the pond.",
  "Sociable, haunts the square.",
  "Careful, stays near food.",
];
const PASTS = [
  "Came over the rim one wet spring with a cracked pot and no shoes",
  "Was born in the smallest house here and has never wanted a larger one",
  "Herded goats in the hills until the last of them wandered off",
  "Once walked to the sea, thought little of it and walked back",
  "Grew up the youngest of nine at a table laid for six",
  "Mends roofs for the neighbours in return for the odd supper",
];
const QUIRKS = [
  "and remembers every favour, given or owed, to the gram.",
  "and hums the same four notes whenever the weather turns.",
  "and trusts nobody who is cheerful before the dew is off.",
  "and has a private name for every plant along the path.",
  "and tells the story a little differently to each new listener.",
  "and forgives anything at all after a night of sleep.",
];

/** The first `villagers` of the cast, then seeded ones. A larger village keeps those of a smaller. */
export function castOf(config: VillageConfig): CastMember[] {
  const cast = config.cast.slice(0, config.villagers);
  const dice = rngFor(config.seed, "cast");
  const taken = new Set(cast.map((member) => member.name.toLowerCase()));
  const names = HEADS.split(" ").flatMap((head) => TAILS.split(" ").map((tail) => head + tail));
  for (const name of shuffled(dice, [...new Set(names)])) {
    if (cast.length === config.villagers) break;
    if (taken.has(name.toLowerCase())) continue;
    cast.push({ name, persona: `${pick(dice, TRAITS)} ${pick(dice, PASTS)}, ${pick(dice, QUIRKS)}` });
  }
  if (cast.length < config.villagers) {
    throw new VillageError(`village.json: there are no names for ${config.villagers} villagers; ask for 1000 or fewer`);
  }
  return cast;
}
