import {
  type ChatHistoryItem,
  type ChatWrapper,
  LlamaGrammarEvaluationState,
  type LlamaModel,
  resolveChatWrapper,
  type SequenceEvaluateOptions,
  type Token,
} from "node-llama-cpp";
import { ModelFailure } from "../../failure.js";
import type { Answer } from "../../model.js";
import { oneLine, reasonOf } from "../../one-line.js";
import { messagesOf, type Question, stopsOf } from "../../question.js";
import { grammarOf } from "./grammar.js";
import { type Sequences, unread } from "./sequence.js";

/** How far back a repeat is penalized, as in Ollama. */
const REPEAT_WINDOW = 64;

const chatTemplates = new WeakMap<LlamaModel, ChatWrapper>();

export async function generate(sequences: Sequences, question: Question, signal: AbortSignal): Promise<Answer> {
  const { model } = sequences;
  const prompt = question.raw ? rawTokens(model, question.prompt) : chatTokens(model, question);
  const limit = Math.min(question.limit + question.thinking, roomAfter(prompt.length, question.context, question.room));
  const started = performance.now();
  const sequence = await sequences.for(question, prompt.length + limit);
  const loaded = performance.now();

  const output: Token[] = [];
  const sampling = await samplingFor(model, question, () => [...prompt, ...output].slice(-REPEAT_WINDOW));
  let [text, stop] = ["", "stop"];
  let firstTokenAt: number | undefined;
  // The last token is always read, since reading it is what predicts the next.
  for await (const token of sequence.evaluate(await unread(sequence, prompt, prompt.length - 1), sampling)) {
    firstTokenAt ??= performance.now();
    signal.throwIfAborted();
    output.push(token);
    // Decoded whole each time, since one character can span tokens.
    const whole = model.detokenize(output, false, prompt);
    text = beforeFirst(stopsOf(question), whole);
    if (text !== whole) break;
    if (output.length >= limit) {
      stop = "length";
      break;
    }
  }
  const ended = performance.now();
  const read = firstTokenAt ?? ended;
  const spent = { load: loaded - started, prompt: read - loaded, output: ended - read };
  return { text, thinking: null, tokensIn: prompt.length, tokensOut: output.length, stop, spent };
}

/** Throws if there is too little. One place is left empty, or the library would drop the front of the prompt to make room. */
export function roomAfter(tokens: number, context: number, least = 1): number {
  if (context - tokens > least) return context - tokens - 1;
  throw new ModelFailure("prompt too long", `the prompt has ${tokens} tokens, and the context ${context}`);
}

/** Text stays text: a memory that spells out a control token does not become one. */
export function rawTokens(model: LlamaModel, text: string): Token[] {
  const { bos, shouldPrependBosToken } = model.tokens;
  return [...(shouldPrependBosToken && bos !== null ? [bos] : []), ...model.tokenize(text, false)];
}

function chatTokens(model: LlamaModel, question: Question): Token[] {
  const withoutThinking = {
    qwen: { thoughts: "discourage" },
    gemma4: { reasoning: false },
    jinjaTemplate: { reasoning: false },
  } as const;
  const template = chatTemplates.get(model) ?? resolveChatWrapper(model, { customWrapperSettings: withoutThinking });
  chatTemplates.set(model, template);
  const turns = messagesOf(question).map(
    ({ role, content }): ChatHistoryItem =>
      role === "assistant" ? { type: "model", response: [content] } : { type: role, text: content },
  );
  const { contextText } = template.generateContextState({ chatHistory: [...turns, { type: "model", response: [] }] });
  return contextText.tokenize(model.tokenizer);
}

async function samplingFor(
  model: LlamaModel,
  question: Question,
  recent: () => Token[],
): Promise<SequenceEvaluateOptions> {
  const { temperature, seed, repeatPenalty: penalty = 1, schema } = question;
  return {
    temperature,
    seed: seed >>> 0,
    repeatPenalty: penalty === 1 ? undefined : { penalty, punishTokens: recent },
    grammarEvaluationState: schema && (await constraintFor(model, schema)),
  };
}

async function constraintFor(model: LlamaModel, schema: object): Promise<LlamaGrammarEvaluationState> {
  try {
    const grammar = await model.llama.createGrammar({ grammar: grammarOf(schema) });
    return new LlamaGrammarEvaluationState({ model, grammar });
  } catch (error) {
    throw new ModelFailure("bad request", `the built-in engine cannot use the schema (${oneLine(reasonOf(error))})`);
  }
}

function beforeFirst(stops: readonly string[], text: string): string {
  return text.slice(0, Math.min(...stops.map((stop) => text.indexOf(stop)).filter((index) => index >= 0)));
}
