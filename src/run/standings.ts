import { failureOf, kindOf, type RequestResult } from "../law/request.js";
import { refusalIn } from "../law/verdict.js";
import type { Standing } from "../schedule/standing.js";

/**
 * Brings standings up to date with the results that wait for the next boundary. In a world that stands still, a
 * character would otherwise read "being asked" beside its answer.
 */
export function withResults(standings: readonly Standing[], results: readonly RequestResult[]): Standing[] {
  const newest = new Map(results.toSorted((a, b) => a.id - b.id).map((result) => [result.asking?.self, result]));
  return standings.map((standing) => {
    const result = newest.get(standing.id);
    const unaffected = !result || standing.state === "on plan" || standing.state === "busy";
    return unaffected ? standing : { ...standing, ...standingAfter(result) };
  });
}

function standingAfter(result: RequestResult): Pick<Standing, "state" | "words"> {
  const failure = failureOf(result);
  const refusal = result.row && refusalIn(result.row);
  if (failure) return { state: "unreachable", words: `last call failed (${failure})` };
  if (refusal) return { state: "refused", words: `last answer refused (${refusal.failed}: ${refusal.reason})` };
  if (!result.row) return { state: "waiting", words: "waiting: its request went stale, and is made again" };
  return { state: "waiting", words: `answered: its ${kindOf(result)} is taken up at the next tick` };
}
