/** Times exact recall over 100,000 memories of one villager, as a long run on habit lays them down. */

import { createHash } from "node:crypto";
import { readVillage } from "../src/cli/village.js";
import { readSettings } from "../src/config/config.js";
import { spreadOf } from "../src/measure/spread.js";
import { type Embedding, embeddingOf } from "../src/mind/embedding.js";
import { type Memory, recall } from "../src/mind/recall.js";
import { emptyStream, groupsAt, takeIn } from "../src/mind/stream.js";
import { VILLAGE_VERBS } from "../src/sim/verbs.js";
import { openVillage } from "../src/sim/village.js";

const MEMORIES = 100_000;

const village = openVillage(readVillage(undefined));
const memories: Memory[] = [];
let tick = 0;
while (memories.length < MEMORIES) {
  tick++;
  for (const { character, kind, text, weight, about = [] } of village.tick([]).memories ?? []) {
    // One fixed shape, as the store gives them.
    if (character === 1) memories.push({ id: memories.length + 1, tick, kind, text, weight, about });
  }
}

/** The time does not depend on what the numbers mean, so they are drawn from the text's hash. */
function vectorFor(text: string, width: number): Embedding {
  const bytes = createHash("shake256", { outputLength: width }).update(text).digest();
  return embeddingOf(Float32Array.from(bytes, (byte) => (byte - 64) / 1000));
}

const { retrieval } = readSettings(undefined, "default", { verbs: VILLAGE_VERBS });
for (const width of [384, 768]) {
  const stream = { ...emptyStream(), waiting: [...memories] };
  takeIn(stream, tick, (text) => stream.byText.get(text)?.embedding ?? vectorFor(text, width));
  const times = Array.from({ length: 51 }, (_, round) => {
    const question = vectorFor(`question ${round}`, width);
    const before = performance.now();
    recall(groupsAt(stream, tick), question, tick, retrieval);
    return performance.now() - before;
  });
  const { median = 0, most = 0 } = spreadOf(times) ?? {};
  console.log(
    `${memories.length} memories, ${stream.byText.size} texts, ${width} numbers: median ${median.toFixed(1)} ms, worst ${most.toFixed(1)} ms`,
  );
}
