import type { Wording } from "../game/game.js";

/** The village's words for its prompts. The cues and folds match what `witness.ts` writes. */
export const VILLAGE_WORDING: Wording = {
  cues: {
    alone: "nobody in sight",
    near: "in sight",
    away: "cells off",
    reflection: "what happened between me and other people",
  },
  examples: {
    plan: [
      {
        prompt: "Ed fed me. Sees Al, Ed. food: enough. Greedy, robs people.",
        answer: '"greedy: take Al 9 go pond food home"',
      },
      {
        prompt: "Bo fed me. Sees Bo. food: plenty. Generous, helps the poor.",
        answer: '"generous: hand Bo 5 go food square home"',
      },
      { prompt: "Sees Jo. food: low. Quiet, likes being alone.", answer: '"hungry: go food pond wait go home"' },
      {
        prompt: "I fed Lu. Sees Cy, Mo. food: plenty. Chatty, tells stories.",
        answer: '"talkative: say Cy go square pond home"',
      },
      {
        prompt: "Vi robbed me. Sees Di. food: enough. Nosy, stares at others.",
        answer: '"nosy: watch Di go square food home"',
      },
      { prompt: "I robbed Al. Sees Lu. food: plenty. Timid, hides away.", answer: '"shy: go home pond home square"' },
    ],
    line: [
      {
        prompt: "Pia: Blunt, hates waste. Bo fed me. What does Pia say to Bo?",
        answer: '{"says":"Thank you for the food, but you gave me too much."}',
      },
    ],
    reflection: [
      {
        prompt:
          '[12] Al told Bo: "Take some of mine."\n[15] Al took 8 parcels out of Pia\'s hands, 4.0 grams\nWhat does Pia make of the others?',
        answer: '{"statements":[{"from":[15],"text":"Al seems greedy, and I distrust him."}]}',
      },
    ],
  },
  fold: [
    { match: "^(went from|ate \\d|.* came into sight).*", as: "" },
    { match: "^(.*) took \\d+ parcels? out of .*", as: "$1 robbed me" },
    { match: "^(.*) put \\d+ parcels? in .*", as: "$1 fed me" },
    { match: "^handed (.*) \\d+ parcels?,.*", as: "I fed $1" },
    { match: "^took \\d+ parcels? from (.*), .*", as: "I robbed $1" },
  ],
};
