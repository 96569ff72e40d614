import Mustache from "mustache";
import type { Example } from "../game/game.js";
import { type Cell, findVerb, type Verb } from "../game/verbs.js";
import { type Character, nameOf, type View } from "../game/view.js";
import { FORMS } from "../law/forms/forms.js";
import { LINE_SCHEMA } from "../law/kinds/line.js";
import { reflectionSchema } from "../law/kinds/reflection.js";
import { menuFor } from "../law/menu.js";
import type { Asking } from "../law/request.js";
import { isRefusal } from "../law/verdict.js";
import { quoted } from "../law/words.js";
import type { Memory } from "./recall.js";
import type { MindSettings, Profile, Voice } from "./settings.js";

/** The prompt, and the memories that are in it. */
export interface Composed {
  /** Fits `Question` in `src/models/question.ts`, which describes each key. */
  prompt: {
    system?: string;
    examples?: readonly Example[];
    prompt: string;
    raw?: boolean;
    schema?: object;
    limit: number;
    context: number;
    temperature: number;
    seed: number;
    repeatPenalty?: number;
    thinking: number;
  };
  shown: Memory[];
}

export function compose(
  asking: Asking,
  recalled: readonly Memory[],
  cast: readonly Character[],
  settings: MindSettings,
): Composed {
  const { topic, self, tick } = asking;
  const { profile, law } = settings;
  const voice: Voice = topic.kind === "plan" ? profile : settings[topic.kind];
  const view = { ...asking.view, sees: asking.view.sees.slice(0, profile.bodies_shown) };
  // A reflection cites memories, so it is shown them whole.
  const shown = folded(recalled, topic.kind === "reflection" ? [] : profile.fold).slice(0, voice.memories_shown);
  const fields = {
    ...characterFields(cast.find(({ id }) => id === self)),
    ...viewFields(view, cast),
    memories: listed(shown),
    verbs: listed(law.verbs.map(verbFields)),
    ...(topic.kind === "line" && { hearer: nameOf(cast, topic.hearer), after: topic.after && quoted(topic.after) }),
  };
  const schemas = {
    plan: (): object => planSchema(view, cast, settings),
    line: (): object => LINE_SCHEMA,
    reflection: (): object =>
      reflectionSchema(
        shown.map(({ id }) => id),
        settings.reflection.statements,
      ),
  };
  const taught = planExamples(settings);
  const prompt = {
    // Talk keeps the plans' fixed text in front of its own, or each line would cost the next plan its prompt cache.
    system: profile.system === null ? undefined : render(profile.system, fields),
    examples: [...taught, ...(topic.kind === "plan" ? [] : voice.examples)],
    prompt: render(voice.template, fields),
    // Plain text shows a model what to write only by its examples, and leaves it no place to think.
    raw: profile.raw && taught.length > 0 && profile.thinking === 0,
    schema: schemas[topic.kind](),
    limit: voice.limit,
    // A change of context size reloads the model, so every kind of call uses the profile's.
    context: profile.context,
    temperature: voice.temperature,
    seed: tick + self,
    repeatPenalty: profile.repeat_penalty ?? undefined,
    thinking: profile.thinking,
  };
  return { prompt, shown };
}

/** The profile's examples, less any that would teach this game a verb or a form that it does not have. */
function planExamples({ profile, law }: MindSettings): Example[] {
  return profile.examples.filter(({ answer }) => {
    // An example has no view, so any word in it may be a place.
    const places = Object.fromEntries(answer.split(/[ ,"]/).map((word) => [word, { x: 0, y: 0 }]));
    const reading = FORMS[profile.form].read(answer, law.verbs, { cast: [], view: { sees: [], places } });
    return !isRefusal(reading) && reading.steps.every(({ verb }) => findVerb(law.verbs, verb));
  });
}

export function planSchema(view: View, cast: readonly Character[], { profile, law }: MindSettings): object {
  const { narrow } = profile;
  const menu = narrow && menuFor(law, { cast, view }, { ...narrow, reasonWords: narrow.reason_words });
  return menu?.offers.length ? FORMS[profile.form].narrowSchema(menu) : FORMS[profile.form].openSchema(law.verbs);
}

/** Shortens what the witness wrote and keeps each resulting line once. Words that a model wrote stay as they are. */
function folded(memories: readonly Memory[], fold: Profile["fold"]): Memory[] {
  if (fold.length === 0) return [...memories];
  const shorten = (text: string): string =>
    fold.reduce((line, rule) => line.replace(new RegExp(rule.match, "u"), rule.as), text);
  const lines = memories.map((memory) =>
    memory.text.includes('"') ? memory : { ...memory, text: shorten(memory.text) },
  );
  return lines.filter(({ text }, index) => text !== "" && lines.findIndex((other) => other.text === text) === index);
}

function render(template: string, fields: object): string {
  return Mustache.render(template, fields, undefined, { escape: String }).trimEnd();
}

/** Mustache cannot join a list, so each item says whether it is the last. */
function listed<Item extends object>(items: readonly Item[]): (Item & { last: boolean })[] {
  return items.map((item, index) => ({ ...item, last: index === items.length - 1 }));
}

function characterFields(character: Character | undefined): object {
  const persona = character?.persona ?? "";
  return { name: character?.name, persona, trait: /^.*?([.!?](?=\s)|[。！？]|$)/su.exec(persona)?.[0] };
}

function viewFields(view: View, cast: readonly Character[]): object {
  // An absent field would be looked up in the enclosing section, so each is there, if empty.
  const cell = (at: Cell | undefined): string => (at ? `${at.x},${at.y}` : "");
  const sees = view.sees.map(({ id, at, distance, note }) => ({
    id,
    name: nameOf(cast, id),
    at: cell(at),
    distance: distance?.toFixed(1) ?? "",
    note: note ?? "",
  }));
  return {
    at: cell(view.at),
    home: cell(view.places?.home),
    sees: listed(sees),
    facts: listed(Object.entries(view.facts ?? {}).map(([name, value]) => ({ name, value }))),
    places: listed(Object.entries(view.places ?? {}).map(([name, at]) => ({ name, at: cell(at) }))),
    sets: listed(
      Object.entries(view.sets ?? {}).map(([name, members]) => ({ name, members: members.join(", ") || "none" })),
    ),
  };
}

function verbFields({ name, does, args }: Verb): object {
  const words = { cell: "PLACE", body: "NAME" } as Record<string, string | undefined>;
  const usage = [name, ...Object.entries(args).map(([key, { type }]) => words[type] ?? key.toUpperCase())].join(" ");
  return { name, does, usage, takesCell: Object.values(args).some(({ type }) => type === "cell") };
}
