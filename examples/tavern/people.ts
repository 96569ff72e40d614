import type { Character } from "firstlight";

export const [MARTA, WREN, GORM, ALDOUS, YOU] = [1, 2, 3, 4, 5];

export const LOCALS: Character[] = [
  {
    id: MARTA,
    name: "Marta",
    persona: "Marta has run the Drowned Rat for thirty years. She is brisk but fair, and hates a job left undone.",
    goal: "keep the inn in good order",
  },
  {
    id: WREN,
    name: "Wren",
    persona: "Wren is the pot-girl at the Drowned Rat. She is sixteen, eager to please, and forever mislaying things.",
    goal: "bring Marta the cellar key",
  },
  { id: GORM, name: "Gorm", persona: "Gorm is the village smith. He says little, drinks a lot, and loves horses." },
  { id: ALDOUS, name: "Aldous", persona: "Aldous is a penniless minstrel who sings for his supper and loves gossip." },
];

export const TRAVELLER: Character = { id: YOU, name: "Traveller", persona: "" };
