import { z } from "zod";
import { rule } from "../game/schemas.js";

const count = (least: number, most: number, about: string): z.ZodInt => z.int().min(least).max(most).describe(about);
const weight = (about: string): z.ZodNumber => z.number().min(0).max(1000).describe(about);

const voice = {
  template: z.string().min(1).nullable().describe("A template in this folder, to use in place of the built-in scene."),
  memories_shown: count(1, 100, "How many of the recalled memories the prompt holds."),
  limit: count(1, 32_768, "The most tokens in an answer."),
  temperature: z.number().min(0).max(2).describe("0 always takes the likeliest token."),
};

export const thoughtFile = z.strictObject({
  retrieval: z.strictObject({
    half_life: z.number().positive().describe("The ticks in which a memory's recency halves."),
    recency: weight("The weight of recency in a memory's score."),
    importance: weight("The weight of importance in a memory's score."),
    relevance: weight(
      "The weight of the cosine in a memory's score. `recall --spread` suggests one for your embedder.",
    ),
    k: count(1, 100, "How many memories come to mind."),
  }),
  planning: z.strictObject({
    length: count(1, 50, "The most steps in a plan."),
    horizon: count(1, 1_000_000, "The most ticks that a plan's spans may add up to."),
    limit: voice.limit,
    staleness: count(0, 1_000_000, "How many ticks late a step may be. Null means one horizon.").nullable(),
    unsaved_ticks: count(1, 100_000, "While the database is away, the world pauses after this many unsaved ticks."),
  }),
  talk: z.strictObject({
    share: z
      .number()
      .min(0)
      .max(0.9)
      .describe("The part of the workers' time that speech and reflection get together, while plans want the rest."),
    weights: z.strictObject({
      said: count(1, 10, "The weight of the speaker's memory of a line."),
      heard: count(1, 10, "The weight of the hearer's memory of a line."),
      overheard: count(1, 10, "The weight of a bystander's memory of a line."),
      thought: count(1, 10, "The weight of a reflection's statement."),
    }),
  }),
  speech: z.strictObject({
    on: z.boolean().describe("Whether a say step is given words."),
    turns: count(1, 20, "The most lines in one conversation."),
    ...voice,
    reply: z
      .strictObject({ memories_shown: voice.memories_shown, temperature: voice.temperature })
      .describe("For a reply to a player, in place of the two above."),
  }),
  reflection: z.strictObject({
    on: z.boolean().describe("Whether characters reflect."),
    threshold: count(1, 100_000, "The sum of new memories' weights that starts a reflection."),
    question: z
      .string()
      .min(1)
      .max(500)
      .nullable()
      .describe("What recall is asked, to choose the memories to reflect on. Null means the game's own."),
    ...voice,
  }),
});

export const profile = z.strictObject({
  form: z
    .enum(["choice", "object"])
    .describe("With choice, the model chooses between sentences. With object, it writes a list of steps."),
  template: voice.template,
  system: z
    .string()
    .min(1)
    .nullable()
    .describe("For the object form: a template for fixed text that goes first, so that the server caches it."),
  examples: z
    .array(
      z.strictObject({
        prompt: z.string().max(4000).describe("What was asked."),
        answer: z.string().max(4000).describe("What was answered, as the model should write it."),
      }),
    )
    .max(50)
    .describe("For the object form: earlier questions and answers, for the model to go by."),
  narrow: z
    .strictObject({
      steps: count(1, 10, "The most steps in a plan."),
      reason_words: count(1, 30, "The most words in a reason."),
    })
    .nullable()
    .describe("For the object form: offer only steps that could pass. Null sends the verb table's whole schema."),
  situation: z
    .enum(["nearest", "full"])
    .describe("Recall's question: the nearest body's name, which is cached, or everybody with distances."),
  recall_lag: count(0, 250, "How many ticks of the newest memories recall may leave out, to save a swap of models."),
  bodies_shown: count(1, 100, "How many of the bodies in sight the prompt names."),
  memories_shown: count(0, 100, "How many of the recalled memories the prompt holds."),
  limit: voice.limit.nullable().describe("The most tokens in an answer. Null means planning.limit."),
  context: count(256, 1_048_576, "The model's context, in tokens."),
  temperature: voice.temperature,
  repeat_penalty: z.number().min(0).max(2).nullable().describe("Null leaves it to the server."),
  thinking: count(0, 131_072, "Tokens that a thinking model may spend before it answers. 0 turns thinking off."),
  engine: z
    .enum(["builtin", "ollama"])
    .nullable()
    .describe("What runs the models, where no flag, variable or model name decides. Null means builtin."),
  new_engine: z
    .boolean()
    .describe("An Ollama that Firstlight starts uses its newer runner, which spends less on a schema."),
});

export const profilesFile = z.record(
  z.string().regex(/^[\w-]{1,40}$/, "expected a name of letters, digits, _ and -"),
  profile.refine(({ form, template }) => form === "choice" || template !== null, {
    path: ["template"],
    error: 'the object form needs one, such as "detailed.tmpl"',
  }),
);

export const lawFile = z.strictObject({
  rules: z.array(rule).max(200).describe("A step that breaks one is refused by law."),
});
