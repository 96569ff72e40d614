import { Misuse } from "../../base/errors.js";
import { type Retried, retry as retryOne } from "../../jobs/client.js";
import { describeVerdict } from "../../law/verdict.js";
import type { Founding } from "../../run/founding.js";
import { type FailedRequest, failedRequests } from "../../store/tables/call.js";
import { readWorld } from "../../store/tables/world.js";
import type { Common, ModelFlags } from "../flags.js";
import { hint } from "../hint.js";
import { print, printJson, table } from "../print.js";
import { queueWithWorker } from "../queue-access.js";
import { openTerminal } from "../terminal.js";
import { visit } from "../visit.js";

interface Flags extends Common, ModelFlags {
  all?: boolean;
  json?: boolean;
}

export default async function retry(flags: Flags, ids: string[]): Promise<void> {
  if (flags.all && ids.length > 0) throw new Misuse("give some ids or --all, not both.");
  await visit(flags, async (store, closer) => {
    const failed = (await failedRequests(store.sql)).reverse();
    const chosen = flags.all ? failed : [...new Set(ids)].map((id) => find(failed, id, flags));
    if (chosen.length === 0) return print(listed(failed, flags));

    const terminal = closer.adopt(openTerminal());
    const { queue, check } = await queueWithWorker(store, flags, terminal, closer, "joined");
    const { staleness } = ((await readWorld(store)).founding as Founding).script.law;
    const retried: Retried[] = [];
    for (const { request, kind, villager } of chosen) {
      const outcome = await retryOne(store.sql, queue, request, check);
      retried.push(outcome);
      if (!flags.json)
        terminal.print(
          `request ${request} (${kind}${villager ? ` for ${villager}` : ""}): ${inWords(outcome, staleness)}`,
        );
    }
    if (flags.json) printJson({ retried });
    if (retried.some(({ failure }) => failure !== null)) process.exitCode = 1;
  });
}

function find(failed: readonly FailedRequest[], id: string, flags: Flags): FailedRequest {
  const found = failed.find(({ request }) => id === String(request) || id === `request-${request}`);
  if (!found) throw new Misuse(`${id} is not a failed request. List them with: ${hint("retry", flags)}`);
  return found;
}

function listed(failed: readonly FailedRequest[], flags: Flags): string[] {
  if (flags.json) return [JSON.stringify({ failed })];
  if (failed.length === 0) return ["No request has failed."];
  const rows = failed.map((one) => [one.request, one.kind, one.villager, one.tick, one.attempts, one.message]);
  const heads = ["id", "kind", "villager", "tick", "attempts", "cause"];
  return [...table(heads, rows), "", `Send them all again with: ${hint("retry --all", flags)}`];
}

function inWords({ row, failure, ticks_old }: Retried, staleness: number): string {
  if (!row) return failure ? `failed again: ${failure}` : "done";
  const stale =
    row.kind === "plan" && ticks_old > staleness
      ? `; it is ${ticks_old} ticks old, so ${row.villager} is asked afresh, first in line`
      : "";
  return `row ${row.id} ${describeVerdict(row)}${stale}`;
}
