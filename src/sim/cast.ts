import { type CastMember, type VillageConfig, VillageError } from "./config.js";
import { pick, rngFor, shuffled } from "./random.js";

const HEADS =
  "Al Bar Bel Bren Cal Cor Dal Dor Ed El Fen Gar Hal Har Il Jor Kel Lor Mar Mer Nor Or Per Ren Sel Tal Tor Ul Vel Wil Yar Zel";
const TAILS =
  "a an by da den do dric en et ia ic ie in is ka ko la len ley lo ma mon na ney o on ra ric sa son ta ton us va vin wen";

// A seeded persona is "NAME PAST, QUIRK. NAME WAY.", in words that suit a villager of any age or sex.
const PASTS = [
  "came over the hills one wet spring with no shoes",
  "was born in the smallest house in the village",
  "herded goats until the last of them wandered off",
  "once walked to the sea and thought little of it",
  "grew up ninth at a table laid for six",
  "mends the neighbours' roofs for the odd supper",
];
const QUIRKS = [
  "and remembers every favour, given or owed",
  "and hums whenever the weather turns",
  "and distrusts anyone cheerful before noon",
  "and has a name for every crow",
  "and never tells it the same way twice",
  "and forgives anything after a night's sleep",
];
const WAYS = [
  "would rather go without than keep food from a neighbour",
  "steals from anyone careless enough to come within reach",
  "talks to everybody, whether or not they are listening",
  "finds company a trial, and slips off home to escape it",
  "watches the neighbours closely, and misses nothing that they do",
  "sits down to rest at the least excuse, and often without one",
  "cannot see a thin face without giving its owner food",
  "wanders down to the pond most days to look at the water",
  "hates being alone, and makes for the square to find company",
  "dreads going hungry, and is always off to the berries",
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
    cast.push({ name, persona: `${name} ${pick(dice, PASTS)}, ${pick(dice, QUIRKS)}. ${name} ${pick(dice, WAYS)}.` });
  }
  if (cast.length < config.villagers) {
    throw new VillageError(`village.json: there are no names for ${config.villagers} villagers; ask for 1000 or fewer`);
  }
  return cast;
}
