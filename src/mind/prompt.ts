// Turns a request and its memories into what the model is asked.
import { phrase } from "../game/phrases.js";
import { type Character, factsOf, nameOf } from "../game/view.js";
import { narrowSchema, openSchema } from "../law/forms/object.js";
import { SAYS_SCHEMA } from "../law/forms/says.js";
import type { FormName } from "../law/kinds/kind.js";
import { toldText } from "../law/kinds/line.js";
import { type Names, offersFor } from "../law/menu.js";
import type { Asking } from "../law/request.js";
import { quoted } from "../law/words.js";
import type { Choosing } from "./choose.js";
import { lot } from "./draw.js";
import { asked } from "./examples.js";
import { withNamesakesApart } from "./namesakes.js";
import { companyOf, type Memory } from "./recall.js";
import { cueFor, type Scene, sceneText } from "./scene.js";
import type { MindSettings, Profile, Voice } from "./settings.js";
import { DEALINGS_HALF_LIVES, memoriesToShow } from "./shown.js";
import { render } from "./template.js";

/** Fits `Question` in `src/models/question.ts`, which describes each key. */
export interface Prompt {
  system?: string;
  examples?: Profile["examples"];
  prompt: string;
  raw?: boolean;
  schema?: object;
  stop?: readonly string[];
  limit: number;
  context: number;
  temperature: number;
  seed: number;
  repeatPenalty?: number;
  thinking: number;
}

/** What the model is asked. With `choosing` it scores options after the prompt, and otherwise it writes an answer. */
export interface Composed {
  prompt: Prompt;
  form: FormName;
  choosing?: Choosing;
}

/** How many ticks of a character's newest memories `shownFor` wants. */
export function recentTicks({ retrieval }: MindSettings): number {
  return DEALINGS_HALF_LIVES * retrieval.half_life;
}

/**
 * The memories that go into the prompt. `recent` is newest first, and `ranked` is what recall gave. With a
 * lower `most`, the least relevant are left out.
 */
export function shownFor(
  asking: Asking,
  recent: readonly Memory[],
  ranked: readonly Memory[],
  settings: MindSettings,
  most: number = voiceOf(asking, settings).memories_shown,
): Memory[] {
  const { topic } = asking;
  const { kind } = topic;
  if (kind === "plan" && settings.profile.form === "object") return ranked.slice(0, most);
  const company = companyOf(asking);
  // The words that a line replies to have a place of their own in the scene.
  const after = kind === "line" && topic.after && settings.line.template === null ? quoted(topic.after) : undefined;
  const relevant = (memory: Memory): boolean =>
    kind === "reflection"
      ? memory.kind !== "thought" && company.every((other) => memory.about.includes(other))
      : !(after && memory.kind === "heard" && memory.text.endsWith(after));
  const wordedBy = (rewordings: MindSettings["rewordings"]): Memory[] =>
    memoriesToShow(recent.filter(relevant), ranked.filter(relevant), {
      now: asking.tick,
      halfLife: settings.retrieval.half_life,
      company,
      doing: kind === "plan" ? "planning" : kind === "line" && topic.toPlayer ? "answering" : "conversing",
      rewordings,
      most,
    });
  const shown = wordedBy(settings.rewordings);
  // A reflection must cite something, and the game's wording may leave out the one memory that prompted it.
  return kind === "reflection" && shown.length === 0 ? wordedBy([]) : shown;
}

/** `tuned` says that the model has an adapter which was trained on our scenes, and so needs no examples. */
export function compose(
  whole: Asking,
  memories: readonly Memory[],
  everybody: readonly Character[],
  settings: MindSettings,
  tuned: boolean,
): Composed {
  const { profile, law, phrases } = settings;
  const asking = { ...whole, view: { ...whole.view, sees: whole.view.sees.slice(0, profile.bodies_shown) } };
  const { topic, self, tick, view } = asking;
  // Talk has no options to keep apart, and a number would find its way into the words.
  const [shown, cast] = topic.kind === "plan" ? withNamesakesApart(asking, memories, everybody) : [memories, everybody];
  const { template, limit, temperature } = voiceOf(asking, settings);
  const seed = tick + self;
  // A change of context size reloads the model, so every kind of call uses the profile's.
  const { context, thinking } = profile;
  const sampling = { limit, context, temperature, seed, repeatPenalty: profile.repeat_penalty ?? undefined, thinking };
  const filled = (text: string): string => render(text, asking, shown, cast, settings);
  const name = nameOf(cast, self);
  const [other = "the others"] = companyOf(asking).map((id) => nameOf(cast, id));
  const turn = { kind: topic.kind, name, other };
  const usualScene = (): string => sceneText(sceneOf(asking, shown, cast, seed, settings), phrases);

  if (topic.kind === "plan" && profile.form === "object") {
    const system = profile.system === null ? undefined : filled(profile.system);
    const schema = planSchema({ cast, view }, settings);
    const prompt = { system, examples: profile.examples, prompt: filled(template ?? ""), schema, ...sampling };
    return { form: "object", prompt };
  }

  if (topic.kind === "plan") {
    const scene = template === null ? usualScene() : `${filled(template)} `;
    const prompt = tuned ? scene + cueFor(turn, phrases) : asked(scene, turn, phrases);
    const chooser = { law, cast, view, self, mentions: scene };
    const refused = topic.last?.refused ? topic.last.sentence : undefined;
    const choosing = { chooser, name, prompt, refused, temperature, seed };
    return { form: "object", prompt: { prompt, raw: true, ...sampling }, choosing };
  }

  if (template !== null)
    return { form: "says", prompt: { prompt: filled(template), schema: SAYS_SCHEMA, ...sampling } };
  if (tuned) {
    const prompt = usualScene() + cueFor(turn, phrases);
    return { form: "text", prompt: { prompt, raw: true, stop: ['"', "\n"], ...sampling } };
  }
  const prompt = asked(usualScene(), turn, phrases);
  // Raw text leaves a thinking model no place to think.
  return { form: "says", prompt: { prompt, raw: thinking === 0, schema: SAYS_SCHEMA, ...sampling } };
}

/** The schema of a plan that is written out. */
export function planSchema(names: Names, { profile: { narrow }, law }: MindSettings): object {
  const offers = narrow ? offersFor(law, names) : [];
  if (!narrow || offers.length === 0) return openSchema(law.verbs);
  const fitting = Math.floor(law.horizon / Math.max(...offers.map(({ verb }) => verb.span)));
  return narrowSchema(offers, { steps: Math.min(narrow.steps, law.length, fitting), reasonWords: narrow.reason_words });
}

function voiceOf({ topic }: Asking, settings: MindSettings): Voice {
  if (topic.kind === "line" && topic.toPlayer) return { ...settings.line, ...settings.reply };
  return topic.kind === "plan" ? settings.profile : settings[topic.kind];
}

function sceneOf(
  asking: Asking,
  shown: readonly Memory[],
  cast: readonly Character[],
  seed: number,
  { phrases }: MindSettings,
): Scene {
  const { topic, self, view } = asking;
  const { name = "", persona = "", goal } = cast.find(({ id }) => id === self) ?? {};
  const memories: Scene["memories"][number][] = [...shown];
  if (topic.kind === "reflection") return { name, persona, memories, facts: {}, sights: [] };

  const last = topic.kind === "plan" && topic.last;
  if (last) {
    const { sentence: act, refused: why = "" } = last;
    memories.push({ kind: "saw", text: phrase(phrases, why ? "inVain" : "justNow", { name, act, why }) });
  }
  const sights = companyOf(asking)
    .map((id) => ({ name: nameOf(cast, id), note: view.sees.find((seen) => seen.id === id)?.note }))
    // Models favour a person by their place in the text, so the order is drawn by lot.
    .sort((a, b) => lot(seed, a.name) - lot(seed, b.name));
  const addressed =
    topic.kind === "line" && topic.after
      ? `${nameOf(cast, topic.hearer)} ${toldText(name, topic.after, phrases)}`
      : undefined;
  return { name, persona, goal, memories, facts: factsOf(view, phrases), sights, addressed };
}
