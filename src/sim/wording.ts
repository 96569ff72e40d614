import type { Wording } from "../game/game.js";

/** The village's words for its prompts. They match what `witness.ts` writes, which counts in parcels and cells. */
export const VILLAGE_WORDING: Wording = {
  cues: {
    alone: "nobody in sight",
    near: "in sight",
    away: "cells off",
    reflection: "what happened between me and other people",
  },
  memories: [
    { match: "^(went from \\d|ate \\d|.* came into sight, |(.* )?spoke to ).*", as: "" },
    { match: "^(.*) took \\d+ parcels? out of (.*)'s hands, .*", as: "$1 stole food from $2" },
    { match: "^(.*) put \\d+ parcels? in (.*)'s hands, .*", as: "$1 gave $2 food" },
    { match: "^handed (.*) \\d+ parcels?, .*", as: "gave $1 food" },
    { match: "^took \\d+ parcels? from (.*), .*", as: "stole food from $1" },
  ],
};
