/** What to do about each way that a call can fail. `outage` means that no call can work until something changes. */
export const FAILURES = {
  unreachable: "outage",
  "timed out": "passing",
  busy: "passing",
  "rate limited": "passing",
  "bad key": "outage",
  "no credit": "outage",
  "model missing": "outage",
  "out of memory": "outage",
  "prompt too long": "permanent",
  repetition: "permanent",
  "bad request": "permanent",
  "broken reply": "passing",
  crashed: "passing",
  "internal error": "permanent",
} as const;

export type FailureName = keyof typeof FAILURES;

/** The usual advice for each failure. */
export const FIXES: Record<FailureName, string> = {
  unreachable: "Check that the server is running at that address, and read its log.",
  "timed out": "Allow longer with --deadline MS, or name a smaller model with --model.",
  busy: "Wait, or give the server less other work.",
  "rate limited": "Calls go on after a wait. To plan more often, raise the account's limit or use a local model.",
  "bad key":
    "Check the API key (FIRSTLIGHT_API_KEY, or the variable in key_env), or the user and password in the address.",
  "no credit": "Add credit to the account, or raise its quota. Calls go on by themselves once you have.",
  "model missing": "Run again with --pull, or name a model that the server has.",
  "out of memory": "Free some memory, lower the profile's context, or name a smaller model with --model.",
  "prompt too long": "Raise the context of the profile or the server, or shorten the prompt.",
  repetition: "The same question would end the same way. Raise the profile's repeat_penalty, or name another model.",
  "bad request": "Check that the model suits its role, and that the server takes the profile's schema.",
  "broken reply": "If it goes on, read the server's log.",
  crashed: "It is started again. If it goes on, set NODE_LLAMA_CPP_GPU=false, or use --engine ollama.",
  "internal error": "This is a bug in Firstlight or a damaged store. The worker's log has the stack: please report it.",
};

/** A call that brought no answer. Its message is one line, "name: reason. fix", and holds no secret. */
export class ModelFailure extends Error {
  constructor(
    readonly failure: FailureName,
    readonly reason: string,
    readonly fix: string = FIXES[failure],
    /** How long the server asked us to stay away. */
    readonly retryAfterMs?: number,
  ) {
    super(`${failure}: ${reason}. ${fix}`);
  }
}
