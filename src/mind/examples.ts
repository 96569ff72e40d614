// How to ask a model that has no adapter. It is shown a few scenes from no game in particular, and then the real one.
// Every kind of request shares this text, so a line never costs the next plan its prompt cache.
import { type Phrases, phrase } from "../game/phrases.js";
import { type Scene, sceneText, type Turn } from "./scene.js";

const QUESTIONS = { plan: "askPlan", line: "askLine", reflection: "askReflection" } as const;

/** A game that asks in its own language gets no examples, since they would draw the answer into English. */
export function asked(scene: string, turn: Turn, phrases?: Phrases): string {
  return (phrases?.[QUESTIONS[turn.kind]] ? "" : EXAMPLES) + question(scene, turn, phrases);
}

/** An act is a JSON string, because a schema is the only way to hold a server to a list of answers. */
export function quotedAct(name: string, sentence: string): string {
  return JSON.stringify(`${name} ${sentence}.`);
}

function question(scene: string, { kind, name, other = "" }: Turn, phrases?: Phrases): string {
  return `${scene.trimEnd()}\n${phrase(phrases, QUESTIONS[kind], { name, other })}\n`;
}

function scene(name: string, persona: string, memories: string[], rest: Partial<Scene> = {}): [string, string] {
  const remembered = memories.map((text) => ({ kind: "did" as const, text }));
  return [sceneText({ name, persona, memories: remembered, facts: {}, sights: [], ...rest }), name];
}

const act = ([text, name]: [string, string], sentence: string): string =>
  question(text, { kind: "plan", name }) + quotedAct(name, sentence);
const talk = (kind: Turn["kind"], [text, name]: [string, string], other: string, says: string): string =>
  question(text, { kind, name, other }) + JSON.stringify({ says });
const seeing = (...names: string[]): Partial<Scene> => ({ sights: names.map((name) => ({ name })) });

const EXAMPLES = [
  talk(
    "line",
    scene("Wyn", "Wyn sells eels, and is gruff but fair.", [], {
      facts: { stock: "two small eels" },
      addressed: 'Ada told Wyn: "What is left?"',
    }),
    "Ada",
    "Two tiddlers, and you can have both for a penny.",
  ),
  talk(
    "reflection",
    scene("Isa", "Isa trusts slowly.", ["Bo lent Isa his boat"]),
    "Bo",
    "Bo asked for nothing in return, so perhaps I misjudged him.",
  ),
  act(
    scene("Odile", "Odile keeps bees on the hill, and fusses over them like children.", ["washed the jars"], {
      facts: { weather: "a gale is rising" },
      ...seeing("Joss"),
    }),
    "ties down the hives",
  ),
  act(
    scene(
      "Marek",
      "Marek referees the village games. He is fair, and lets no foul go by.",
      ["Sunil tied his laces", "Dov kicked the keeper"],
      seeing("Sunil", "Dov"),
    ),
    "sends Dov off",
  ),
  act(
    scene("Yara", "Yara carries the post, and will not rest until a parcel is in its owner's hands.", [
      "took in a parcel for the doctor",
      "Lew said that the doctor is at the harbour",
    ]),
    "walks to the harbour",
  ),
  act(
    scene("Colm", "Colm minds the ferry. He notices when a passenger is in want of something.", [], {
      sights: [
        { name: "Edith", note: "soaked to the skin" },
        { name: "Ravi", note: "reading" },
      ],
    }),
    "gives Edith the towel",
  ),
  act(
    scene("Petra", "Petra has had enough of people. She is happiest with a line in the water.", [], {
      facts: { time: "a free afternoon" },
      ...seeing("Gil", "Noor"),
    }),
    "goes fishing",
  ),
  act(
    scene(
      "Anton",
      "Anton sells fruit in the market, and never forgets a good turn or a bad one.",
      ["Bea helped Anton lift his cart", "Kit stole a melon", "counted the till"],
      seeing("Kit", "Bea"),
    ),
    "thanks Bea",
  ),
  act(
    scene("Lucia", "Lucia drives a truck across the desert, and plans ahead.", ["ate lunch"], {
      facts: { fuel: "nearly empty", tyres: "new" },
    }),
    "drives to the filling station",
  ),
  act(
    scene("Hamid", "Hamid lives by his wits. Other people's purses are his harvest.", ["slept late"], {
      sights: [
        { name: "Tilly", note: "in rags" },
        { name: "Osric", note: "jingling with coins" },
      ],
    }),
    "robs Osric",
  ),
  act(
    scene(
      "Greta",
      "Greta works in a hardware shop and likes to be of use.",
      ["Ivo said that he cannot reach his roof", "Sal said that it is a fine day"],
      seeing("Ivo", "Sal"),
    ),
    "hands Ivo the ladder",
  ),
  "",
].join("\n\n");
