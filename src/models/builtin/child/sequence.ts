import type { LlamaContextOptions, LlamaContextSequence, LlamaModel, Token } from "node-llama-cpp";

/** What the characters' caches may take together. It holds 26 scenes of the 1.7B model. */
const CACHE_BYTES = 700e6;
const MOST_SLOTS = 128;
/** llama.cpp rounds a sequence up to a multiple of this. */
const SLOT_TOKENS = 256;
/** A slot holds a persona, and at least this much of what follows it. */
const AFTER_PERSONA_TOKENS = 128;
/** A number in q8_0 takes this many bytes. */
const CACHED_NUMBER_BYTES = 34 / 32;

/** What a call is about to read. */
export interface Reading {
  prompt: string;
  /** Raw text goes through the adapter, if there is one. */
  raw?: boolean;
  /** The most tokens that any call may need. */
  context: number;
}

/** Some sequences of one size. The one that was used last comes last. */
interface Pool {
  size: number;
  slots: { sequence: LlamaContextSequence; owner?: string }[];
}

/**
 * The generating model's contexts, each made when it is first needed. Reading a scene is most of what a plan costs, so
 * under an adapter each character has a slot that keeps its last scene read. Other prompts all begin alike, and share one.
 */
export class Sequences {
  readonly #pools: Partial<Record<"characters" | "long" | "plain", Pool>> = {};

  constructor(
    readonly model: LlamaModel,
    readonly adapter: string | undefined,
  ) {}

  /** The sequence for a call that will hold up to `needed` tokens. */
  async for({ prompt, raw, context }: Reading, needed: number): Promise<LlamaContextSequence> {
    if (!raw || !this.adapter) return take(await this.#pool("plain", context, 1), "");
    const [persona = ""] = prompt.split("\n", 1);
    const wanted = this.model.tokenize(persona).length + AFTER_PERSONA_TOKENS;
    const size = Math.max(SLOT_TOKENS * Math.ceil(wanted / SLOT_TOKENS), this.#pools.characters?.size ?? 0);
    // One place is left empty, or the library would make room by dropping the front of the prompt.
    if (needed >= size) return take(await this.#pool("long", context, 1), "");
    const slots = Math.floor(CACHE_BYTES / (size * this.#tokenBytes()));
    return take(await this.#pool("characters", size, Math.max(1, Math.min(MOST_SLOTS, slots))), persona);
  }

  /** A context cannot grow, so a larger one starts empty. */
  async #pool(name: "characters" | "long" | "plain", size: number, sequences: number): Promise<Pool> {
    const held = this.#pools[name];
    if (held && held.size >= size) return held;
    await held?.slots[0]?.sequence.context.dispose();
    this.#pools[name] = undefined;
    const adapted: LlamaContextOptions = {
      lora: this.adapter,
      flashAttention: true,
      experimentalKvCacheKeyType: "Q8_0",
      experimentalKvCacheValueType: "Q8_0",
    };
    const context = await this.model.createContext({
      contextSize: size,
      sequences,
      batchSize: SLOT_TOKENS,
      threads: this.model.llama.maxThreads,
      ...(name !== "plain" && adapted),
    });
    const pool = { size, slots: Array.from({ length: sequences }, () => ({ sequence: context.getSequence() })) };
    this.#pools[name] = pool;
    return pool;
  }

  #tokenBytes(): number {
    const { block_count = 1, embedding_length = 1, attention } = this.model.fileInfo.architectureMetadata;
    const shared = Number(attention?.head_count_kv ?? 1) / Number(attention?.head_count ?? 1);
    return 2 * block_count * embedding_length * shared * CACHED_NUMBER_BYTES;
  }
}

/**
 * Characters are asked in turn, so the slot that was used longest ago is the next to be needed. When there are too few,
 * the one that was used last gives way, and all the others stay read.
 */
function take({ slots }: Pool, owner: string): LlamaContextSequence {
  const own = slots.findIndex((slot) => slot.owner === owner);
  const at = own >= 0 ? own : slots.findIndex((slot) => slot.owner === undefined);
  const [{ sequence }] = slots.splice(at, 1) as [Pool["slots"][number]];
  slots.push({ sequence, owner });
  return sequence;
}

/** Drops all that the sequence holds beyond what it shares with the first `kept` tokens. Gives the tokens left to read. */
export async function unread(sequence: LlamaContextSequence, tokens: readonly Token[], kept: number): Promise<Token[]> {
  await sequence.adaptStateToTokens(tokens.slice(0, kept), false);
  return tokens.slice(sequence.nextTokenIndex);
}
