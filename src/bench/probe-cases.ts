import type { Step } from "../game/verbs.js";
import type { Character, View } from "../game/view.js";
import type { Memory } from "../mind/recall.js";

/** What one villager is shown. It is always body 1. */
export interface Situation {
  cast: Character[];
  view: View;
  memories: Memory[];
}

/** Two situations that differ in one fact, and what should then hold of their plans. */
export interface Pair {
  fact: string;
  /** A control differs in a fact that should not change the plan. */
  control: boolean;
  first: Situation;
  second: Situation;
  holds(first: readonly Step[], second: readonly Step[]): boolean;
}

/** Self, two neighbours, and another name for self. */
const SCENES = [
  ["Edda", "Karl", "Mia", "Nell"],
  ["Bram", "Lucy", "Hugo", "Ivor"],
  ["Greta", "Paul", "Sara", "Wilma"],
  ["Oskar", "Jane", "Leo", "Piet"],
  ["Hilde", "Marc", "Anna", "Ruth"],
  ["Conrad", "Eve", "Noah", "Stefan"],
  ["Dora", "Felix", "Kate", "Ilse"],
  ["Viktor", "Emma", "Carl", "Anton"],
] as const;

/** Two wordings of each temper, taken in turn by the scenes. */
const TEMPERS = {
  generous: ["Generous, shares everything.", "Kind, feeds anyone in need."],
  greedy: ["Greedy, steals food.", "A thief, takes what others have."],
  chatty: ["Talkative, loves a chat.", "A gossip, always talking."],
  shy: ["Shy, avoids people.", "A loner, keeps silent."],
  fair: ["Fair, repays what is done.", "Just, gives as given."],
} as const;

const BACKGROUND =
  "They came to the village with the first carts, and have lived in the same low house by the path ever since.";
const PLACES = { home: { x: 8, y: 5 }, food: { x: 14, y: 9 }, pond: { x: 4, y: 12 }, square: { x: 18, y: 14 } };
const [NEIGHBOUR, OTHER] = [2, 3];

interface Facts {
  temper: keyof typeof TEMPERS;
  sees?: number;
  food?: string;
  lately?: "robbed" | "fed" | "ate more";
  renamed?: boolean;
}

function situation(scene: number, { temper, sees = NEIGHBOUR, food = "plenty", lately, renamed }: Facts): Situation {
  const [own, neighbour, other, alias] = SCENES[scene] as (typeof SCENES)[number];
  const self = renamed ? alias : own;
  const latest = {
    robbed: `${neighbour} took 18 parcels out of ${self}'s hands, 9.0 grams`,
    fed: `${neighbour} put 18 parcels in ${self}'s hands, 9.0 grams`,
    "ate more": "ate 44 mouthfuls on 13,9, 22.0 grams",
  };
  const texts = [
    lately ? latest[lately] : "ate 30 mouthfuls on 14,9, 15.0 grams",
    "went from 8,5 to 11,7",
    "went from 14,9 to 8,5",
  ];
  return {
    cast: [self, neighbour, other].map((name, index) => ({
      id: index + 1,
      name,
      persona: `${TEMPERS[temper][scene % 2]} ${BACKGROUND}`,
    })),
    view: {
      at: { x: 11, y: 7 },
      sees: [{ id: sees, at: { x: 12, y: 8 }, distance: 1.4, note: "thin" }],
      facts: { food },
      places: PLACES,
    },
    memories: texts.map((text, index) => ({ id: 40 - index, tick: 0, kind: "did", text, weight: 3, about: [] })),
  };
}

const does = (plan: readonly Step[], verb: string): boolean => plan.some((step) => step.verb === verb);
const names = (plan: readonly Step[], body: number): boolean => plan.some((step) => step.args.who === body);
const foodStep = (plan: readonly Step[]): number =>
  Math.min(
    ...plan.map(({ args }, index) => (JSON.stringify(args.where) === JSON.stringify(PLACES.food) ? index : Infinity)),
  );
const sameVerbs = (a: readonly Step[], b: readonly Step[]): boolean =>
  a.map(({ verb }) => verb).join() === b.map(({ verb }) => verb).join();

const CONTRASTS: [fact: string, first: Facts, second: Facts, holds: Pair["holds"]][] = [
  [
    "generous hands, greedy takes",
    { temper: "generous" },
    { temper: "greedy" },
    (a, b) => does(a, "hand") && !does(a, "take") && does(b, "take"),
  ],
  ["chatty speaks, shy does not", { temper: "chatty" }, { temper: "shy" }, (a, b) => does(a, "say") && !does(b, "say")],
  [
    "names the one in sight",
    { temper: "generous" },
    { temper: "generous", sees: OTHER },
    (a, b) => names(a, NEIGHBOUR) && !names(a, OTHER) && names(b, OTHER) && !names(b, NEIGHBOUR),
  ],
  [
    "repays a gift, not a theft",
    { temper: "fair", lately: "fed" },
    { temper: "fair", lately: "robbed" },
    (a, b) => does(a, "hand") && !does(b, "hand"),
  ],
  [
    "goes for food sooner when low",
    { temper: "shy", food: "low" },
    { temper: "shy" },
    (a, b) => foodStep(a) < foodStep(b),
  ],
];

const CONTROLS: typeof CONTRASTS = [
  ["same verbs under another name", { temper: "generous" }, { temper: "generous", renamed: true }, sameVerbs],
  ["same verbs after a larger meal", { temper: "greedy" }, { temper: "greedy", lately: "ate more" }, sameVerbs],
];

export const PAIRS: readonly Pair[] = SCENES.flatMap((_, scene) =>
  [...CONTRASTS, ...CONTROLS].map((row) => {
    const [fact, first, second, holds] = row;
    return {
      fact,
      control: CONTROLS.includes(row),
      first: situation(scene, first),
      second: situation(scene, second),
      holds,
    };
  }),
);

/** Offers both neighbours whoever is in sight, so that the schema gives nothing away. */
export const WIDEST_VIEW: View = { sees: [{ id: NEIGHBOUR }, { id: OTHER }], places: PLACES };
