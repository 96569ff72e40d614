/** The six checks, in the order that they run. A row records the first that refuses. */
export const CHECKS = ["shape", "verb", "grounding", "law", "reach", "freshness"] as const;

export type Check = (typeof CHECKS)[number];

/** What a ledger row can judge: an answer of each kind, or a `step` that was refused when due. */
export const ROW_KINDS = ["plan", "step", "line", "reflection"] as const;

export interface Refusal {
  failed: Check;
  reason: string;
}

/** An answer's content, or why it is refused whole. */
export type Judged<Content> = Content | Refusal;

export function isRefusal<Content extends object>(judged: Judged<Content>): judged is Refusal {
  return "failed" in judged;
}

export function refusalOf<Content extends object>(judged: Judged<Content>): Refusal | undefined {
  return isRefusal(judged) ? judged : undefined;
}

export function refuse(failed: Check, reason: string | undefined): Refusal | undefined {
  return reason === undefined ? undefined : { failed, reason };
}

/** Quotes a model's word for use in a reason. It is shortened and escaped, so that it is safe to store. */
export function cite(word: string): string {
  return JSON.stringify(word.length > 40 ? `${word.slice(0, 40)}…` : word);
}

/** The three columns in which the ledger keeps a verdict. */
export interface Verdict {
  verdict: "accepted" | "refused";
  failed: Check | null;
  reason: string | null;
}

export function verdictOf(refusal: Refusal | undefined): Verdict {
  return {
    verdict: refusal ? "refused" : "accepted",
    failed: refusal?.failed ?? null,
    reason: refusal?.reason ?? null,
  };
}

export function refusalIn({ failed, reason }: Verdict): Refusal | undefined {
  return failed ? { failed, reason: reason ?? "" } : undefined;
}

export function describeVerdict({ failed, reason }: Verdict): string {
  return failed ? `refused by ${failed}: ${reason}` : "accepted";
}
