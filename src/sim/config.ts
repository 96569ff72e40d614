import { Misuse } from "../base/errors.js";
import type { Cell } from "../game/verbs.js";

export const MOST_VILLAGERS = 1000;

export interface CastMember {
  name: string;
  persona: string;
  goal?: string | undefined;
  home?: Cell | undefined;
}

/** What a memory's weight is added up from. The sum is held between 1 and 10. */
export interface Importance {
  base: { sight: number; walk: number; eat: number; hand: number; take: number; say: number };
  /** A point for each `every` parcels or mouthfuls, up to `most`. */
  size: { every: number; most: number };
  /** Added to a villager's first memory of each sort. */
  first: number;
  /** Added when the line names its owner, because the thing was done to them. */
  named: number;
}

export type Pastime = "eat" | "trade" | "meet" | "square" | "home" | "stroll";

/** In grams, cells and ticks. The schemas in `src/sim/settings.ts` describe each key. */
export interface VillageConfig {
  seed: number;
  villagers: number;
  cast: CastMember[];
  importance: Importance;
  /** The text of map.txt, or null for seeded ground. */
  map: string | null;
  ground: { cellsEach: number; plantsEach: number; water: number; rock: number; hamlet: number };
  plant: { capacity: number; growth: number };
  body: {
    capacity: number;
    burn: number;
    stride: number;
    mouthful: number;
    gleaning: number;
    parcel: number;
    parcelTicks: number;
  };
  eyes: { range: number; field: number; most: number };
  habit: {
    feedBelow: number;
    fedAt: number;
    tradePast: number;
    topUpBelow: number;
    roam: number;
    linger: number;
    odds: Record<Pastime, number>;
  };
  witness: { pause: number; longest: number; shortestWalk: number; notice: number; forget: number };
  distances: { arm: number; reach: number; drift: number; earshot: number };
}

/** Settings that cannot make a village. The message is one line: the file, the cause and the fix. */
export class VillageError extends Misuse {
  override name = "VillageError";
}
