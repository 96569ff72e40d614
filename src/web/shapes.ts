// What the API takes and gives. The routes, the OpenAPI description and the page's types all come from here.

import { z } from "zod";
import type { Noun } from "../game/game.js";
import { said, telling } from "../game/schemas.js";
import { CHECKS, ROW_KINDS } from "../law/verdict.js";
import { PARTS } from "../measure/round.js";
import type { Society } from "../measure/society.js";

/** A tick, an id or a count. */
const whole = z.int().min(0);
const check = z.enum(CHECKS);
const verdict = z.enum(["accepted", "refused"]);
const state = z.enum(["on plan", "busy", "being asked", "unreachable", "refused", "waiting"]);
const named = z.object({ id: whole, name: z.string() });
/** Postgres refuses NUL in text. */
const text = z
  .string()
  .max(2000)
  .regex(/^[^\0]*$/, "must not hold NUL");

export const errorReply = z.object({ error: z.string() }).describe("What went wrong, and how to fix it");
export const textReply = z.string().describe("Text, in the format that the route's summary names");

export const idInPath = z.object({ id: z.coerce.number().int().min(0) });

export const standing = named.extend({
  goal: z.string().optional(),
  state,
  words: z.string().describe("The state and its reason, as a person reads it"),
  plan: z.object({ request: whole, steps: z.array(z.string()), index: whole }).optional(),
});

export const now = z.object({
  tick: whole,
  history: z
    .object({ id: whole, parent: whole.nullable(), slot: z.string().nullable(), from_tick: whole })
    .describe("The history being played. A load or a new game begins another"),
  run: whole,
  from_tick: whole.describe("Where this run began. The shares and the counts cover the ticks since"),
  pace: z.number().nullable().describe("Ticks a second, as set. Null at full pace"),
  pace_seen: z.number().nullable().describe("The ticks a second that the game really keeps. The round goes by it"),
  paused: z.boolean().nullable().describe("Null for a game that keeps its own time"),
  horizon: whole,
  round: z
    .object({
      round_ticks: z.number(),
      round_seconds: z.number(),
      plan_ms: z.number(),
      split_ms: z.record(z.enum(PARTS), z.number()),
      capacity: whole,
      pace_that_fits: z.number(),
      workers_that_fit: whole,
    })
    .nullable(),
  round_span: z
    .object({ run: whole, from: whole, to: whole, plans: whole })
    .nullable()
    .describe("What the round was measured over. It is an earlier run's until this one has an answer"),
  plan_ticks: z.number().nullable().describe("How long a plan really lasts"),
  keeps_up: z.boolean().nullable().describe("Null while it cannot be known"),
  meaning: z.string().describe("The verdict and its cause"),
  advice: z.string().nullable().describe("What to do, if the model does not keep up"),
  loops: z.array(z.object({ villager: z.string(), kind: z.enum(["plan", "line"]), words: z.string(), times: whole })),
  steered: whole.describe("How many characters the model steers"),
  driven_by_game: z.array(z.string()).describe("The names of the others. No figure counts them"),
  on_plan_share: z.number(),
  active_share: z.number(),
  accepted: whole,
  refused: whole,
  failed_calls: whole,
  ended_requests: whole,
  queued: whole,
  model: z.string().nullable(),
  trouble: z.string().nullable().describe("What is wrong, with its fix"),
  no_model: z.boolean().describe("No worker can reach its models"),
  waiting_for_game: z.boolean().describe("The game keeps its own time, and has sent no tick lately"),
  standings: z.array(standing),
});

export const controls = z.strictObject({
  paused: z.boolean().optional(),
  pace: z.number().min(0.01).max(10_000).optional(),
  step: z.literal(true).optional().describe("One tick, while paused"),
  tick: whole.optional().describe("Goes to this tick of a recording"),
});

export const row = z.object({
  id: whole,
  villager: z.string(),
  tick: whole,
  kind: z.string(),
  model: z.string(),
  digest: z.string(),
  settings: z.record(z.string(), z.unknown()),
  prompt_sha256: z.string(),
  tokens_in: whole,
  tokens_out: whole,
  grounding: z.array(whole),
  answer: z.string(),
  verdict,
  failed: check.nullable(),
  reason: z.string().nullable(),
});

export const ledgerFilter = z.object({
  villager: text.optional().describe("A `ledger_name`"),
  kind: z.enum(ROW_KINDS).optional(),
  verdict: verdict.optional(),
  failed: check.optional(),
});

export const ledgerPage = z.object({
  rows: z.array(row),
  next: whole.nullable().describe("The `before` of the next older page"),
  previous: whole.nullable().describe("The `after` of the next newer page"),
});

export const refusals = z.object({
  rows: whole.describe("How many of the newest rows that pass the filter were counted"),
  checks: z.array(z.object({ check, rows: whole })),
  reasons: z.array(z.object({ check, reason: z.string(), rows: whole })),
});

const memory = z.object({ id: whole, tick: whole, text: z.string() });

export const recalled = z.object({
  memories: z.array(
    memory.extend({
      recency: z.number(),
      importance: z.number(),
      relevance: z.number(),
      score: z.number(),
      shown: z.boolean().optional().describe("Whether it was in the prompt"),
    }),
  ),
  grounding: z.array(named),
});

const decision = z.object({
  chosen: z.string(),
  offered: whole.describe("How many options there were"),
  leading: z
    .array(
      z.object({
        sentence: z.string(),
        probability: z.number(),
        exact: z.boolean().describe("If false, the option was not scored to its end, and this is an estimate"),
      }),
    )
    .describe("The likeliest options, likeliest first. Empty if the server gives no probabilities"),
});

export const story = z.object({
  row,
  character: whole.describe("The id of the row's villager"),
  asked: recalled
    .extend({
      request: whole,
      history: whole,
      abandoned: z.boolean().describe("A load or a new game has left the row behind"),
      row: whole.describe("The row with the model's answer: this one, unless its kind is `step`"),
      shown: z.array(memory).describe("The memories in the prompt, whether or not recall ranked them. Oldest first"),
      decisions: z.array(decision).describe("One for each intention. Empty unless the model chose"),
      prompt: z.string().nullable().describe("Null once it has been pruned"),
      answer: z.string().describe("Exactly as it came"),
      thinking: z.string().nullable(),
      words: z.string().describe("What the answer comes to"),
      worker: z.string(),
      busy_ms: z.number(),
      attempts: whole,
      adopted: whole.nullable(),
      ended: row.pick({ id: true, tick: true, failed: true, reason: true }).nullable(),
    })
    .nullable(),
});

const member = named.extend({ ledger_name: z.string().describe("What the ledger's rows have as `villager`") });

export const cast = z.array(member);

export const villager = member.extend({
  persona: z.string(),
  rows: z.array(row).describe("Newest first"),
  talk: z.array(memory.extend({ own: z.boolean() })).describe("Lines said and heard, oldest first"),
  thoughts: z.array(memory.extend({ drawn_from: z.array(memory) })).describe("Newest first"),
  planted: z
    .array(z.object({ tick: whole.nullable(), text: z.string(), weight: whole }))
    .describe("Memories that it was told, newest first. One that waits for the next tick has no tick"),
});

export const words = z.strictObject({ words: said.shape.words });

export const answered = z.object({
  reply: z.string().nullable(),
  why: z.string().nullable().describe("Why there is no reply"),
});

export const toTell = telling.omit({ character: true });

export const told = z.object({ character: whole, text: z.string(), weight: whole, about: z.array(whole).readonly() });

export const question = z.strictObject({ question: text.trim().min(1, "must not be blank") });

const wholeInQuery = z.coerce.number().int().min(0);

export const societyFilter = z.object({
  from: wholeInQuery.default(0),
  to: wholeInQuery.optional().describe("Default: now"),
  what: text.optional().describe("Only this one of the `kinds`"),
  villager: wholeInQuery.optional().describe("An id. `latest` then has only what it had a part in"),
  other: wholeInQuery.optional().describe("A second id, for what passed between the two"),
});

export const society = z.object({
  from: whole.describe("Later than was asked for, if the span held too many dealings to read"),
  to: whole,
  kinds: z.array(z.object({ what: z.string().describe("A verb, or `a line`"), label: z.string() })),
  count: whole,
  people: z.array(named).describe("Those who had a part in the most dealings"),
  left_out: whole.describe("How many more had a part in any"),
  pairs: z.array(z.object({ by: whole, to: whole, what: z.string(), count: whole })).describe("Among those people"),
  latest: z.array(z.object({ row: whole, tick: whole, words: z.string() })).describe("Newest first"),
}) satisfies z.ZodType<Society>;

const stretch = z.object({ from: z.number(), to: z.number() });

export const timeline = stretch.extend({
  villagers: z.array(named.extend({ spans: z.array(stretch.extend({ state })) })),
  workers: z.array(
    z.object({
      name: z.string(),
      spans: z.array(
        stretch.extend({
          part: z.enum(["load", "embed", "generate", "talk", "failed"]),
          ms: z.number(),
          what: z.string(),
          row: whole.nullable(),
        }),
      ),
    }),
  ),
  rounds: z.array(z.object({ tick: whole, round_ticks: z.number(), plan_ticks: z.number().nullable() })),
});

export const failures = z.array(
  z.object({
    request: whole,
    kind: z.string(),
    villager: z.string().nullable(),
    tick: whole,
    attempts: whole,
    failure: z.string(),
    message: z.string(),
  }),
);

export const queue = z.object({
  jobs: z.array(
    z.object({
      id: z.string(),
      state: z.enum(["active", "waiting", "delayed"]),
      kind: z.string(),
      request: whole.nullable().describe("Null for a `recall` or an `ask`"),
      villager: z.string().nullable(),
      tick: whole.nullable(),
      attempts: whole.describe("How many have failed"),
      age_ms: z.number().describe("Since it was first enqueued"),
      active_ms: z.number().nullable().describe("Since a worker took it"),
    }),
  ),
  recovered: z
    .array(
      failures.element
        .pick({ request: true, kind: true, villager: true, tick: true })
        .extend({ row: whole, failed: check.nullable() }),
    )
    .describe("Requests that had a call fail, and have a row by now. Newest row first"),
});

export const retrying = z.object({ requests: z.array(whole) });

export type Standing = z.infer<typeof standing>;
export type Now = z.infer<typeof now>;
export type Controls = z.infer<typeof controls>;
export type Row = z.infer<typeof row>;
export type LedgerPage = z.infer<typeof ledgerPage>;
export type Refusals = z.infer<typeof refusals>;
export type Recalled = z.infer<typeof recalled>;
export type Answered = z.infer<typeof answered>;
export type Told = z.infer<typeof told>;
export type Decision = z.infer<typeof decision>;
export type Story = z.infer<typeof story>;
export type Cast = z.infer<typeof cast>;
export type Villager = z.infer<typeof villager>;
export type Timeline = z.infer<typeof timeline>;
export type Queue = z.infer<typeof queue>;
export type Failures = z.infer<typeof failures>;

/** A line of speech, for the map's bubbles. */
export interface Line {
  tick: number;
  speaker: number;
  hearer: number;
  words: string;
}

/** What stays the same for as long as a connection lasts. */
export interface Hello {
  /** `noun` is what the game calls its characters. */
  game: { name: string; noun: Noun };
  /** Null for a game with no map. The server passes it on unread: only the page's map knows its shape. */
  terrain: object | null;
  recording: { name: string; last_tick: number } | null;
  /** Whether a recorded day can be watched at `day/`. */
  day: boolean;
  /** Whether this is that recorded day, whose running world is at `../`. */
  nested: boolean;
}

/** The events of /api/events, by name. */
export interface ServerEvents {
  hello: Hello;
  now: Now;
  /** The game's own scene, with the lines that are being said. */
  scene: { tick: number; lines: Line[] };
}
