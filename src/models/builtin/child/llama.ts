import { availableParallelism } from "node:os";
import {
  GgufFileType,
  getLlama,
  InsufficientMemoryError,
  type Llama,
  LlamaLogLevel,
  type LlamaModel,
} from "node-llama-cpp";
import { ModelFailure } from "../../failure.js";
import { oneLine, reasonOf } from "../../one-line.js";

export interface ModelFacts {
  quantization: string | null;
  runsOn: string;
}

let started: Promise<Llama> | undefined;
/** llama.cpp logs why a load failed, and then throws without saying. */
let loggedErrors: string[] = [];

/** Picks the best prebuilt binary for this machine: Metal, CUDA, Vulkan or the CPU. */
export function startLlama(): Promise<Llama> {
  started ??= start();
  return started;
}

async function start(): Promise<Llama> {
  const threads = threadsWanted();
  const logger = (_: LlamaLogLevel, message: string): void => {
    loggedErrors = [...loggedErrors, message].slice(0, 2);
    console.error(message);
  };
  const llama = await getLlama({ build: "never", skipDownload: true, logLevel: LlamaLogLevel.error, logger }).catch(
    (error) => {
      const cause = `the built-in engine has no binary that runs on ${process.platform}-${process.arch}`;
      const fix = 'If it was left out, add it with "npm install --include=optional". Otherwise use --engine ollama.';
      throw new ModelFailure("unreachable", `${cause} (${oneLine(reasonOf(error))})`, fix);
    },
  );
  // The library's own default is at least four, and threads that share a core spin while they wait for each other.
  llama.maxThreads = threads ?? Math.min(llama.cpuMathCores, availableParallelism());
  return llama;
}

function threadsWanted(): number | undefined {
  const written = process.env.FIRSTLIGHT_THREADS?.trim();
  if (!written) return undefined;
  if (/^[1-9]\d{0,2}$/.test(written)) return Number(written);
  throw new ModelFailure(
    "bad request",
    "FIRSTLIGHT_THREADS is not a whole number from 1 to 999",
    "Correct or unset it.",
  );
}

export async function loadModel(modelPath: string, pre: string | undefined): Promise<LlamaModel> {
  const llama = await startLlama();
  loggedErrors = [];
  // Ollama's import writes "default" for a way of splitting words that it does not know, which cuts "I'll" into three tokens.
  const metadataOverrides = pre === undefined ? undefined : { tokenizer: { ggml: { pre } } };
  // On a CPU, llama.cpp repacks the weights, and a mapped file would then be held in memory beside the copy.
  return llama.loadModel({ modelPath, metadataOverrides, useMmap: llama.gpu ? "auto" : false }).catch((error) => {
    const reason = oneLine([reasonOf(error), ...loggedErrors].join(": "));
    const cause = `the built-in engine could not load ${oneLine(modelPath)} (${reason})`;
    if (error instanceof InsufficientMemoryError || /allocate/.test(reason))
      throw new ModelFailure("out of memory", cause);
    throw new ModelFailure("model missing", cause, "Check that it is a whole GGUF file, or name another model.");
  });
}

export function describeModel({ llama, fileInfo, fileInsights, gpuLayers }: LlamaModel): ModelFacts {
  const share = Math.round((100 * gpuLayers) / fileInsights.totalLayers);
  const onGpu = share >= 100 ? `GPU (${llama.gpu})` : `${share}% GPU (${llama.gpu}), the rest CPU`;
  return {
    quantization: GgufFileType[fileInfo.metadata.general.file_type ?? -1]?.replace(/^(MOSTLY|ALL)_/, "") ?? null,
    runsOn: llama.gpu && share > 0 ? onGpu : "CPU",
  };
}
