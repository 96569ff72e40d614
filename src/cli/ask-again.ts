import type { Closer } from "../base/closer.js";
import { Fault } from "../base/errors.js";
import { toldApart } from "../game/names.js";
import type { Step } from "../game/verbs.js";
import { requestLook } from "../jobs/client.js";
import type { LookResults } from "../jobs/look.js";
import { describeStep } from "../law/describe.js";
import { describeVerdict, isRefusal, refusalOf, type Verdict, verdictOf } from "../law/verdict.js";
import { total } from "../measure/round.js";
import { spreadOf } from "../measure/spread.js";
import { lastPlans } from "../store/queries/history.js";
import type { Store } from "../store/store.js";
import { type Member, readCast } from "../store/tables/cast.js";
import type { Common, ModelFlags } from "./flags.js";
import { momentFor } from "./moment.js";
import { bar } from "./print.js";
import { queueWithWorker } from "./queue-access.js";
import { openTerminal } from "./terminal.js";

const USUAL_PLANS = 20;

/** One answer to a situation. */
interface Side {
  model: string;
  /** Its steps, or why it was refused. */
  plan: string;
  accepted: boolean;
  /** Without the time spent on loading a model. */
  ms: number;
  tokens_in: number;
  tokens_out: number;
}

interface Situation {
  row: number;
  villager: string;
  tick: number;
  stored: Side;
  again: Side;
}

interface Cost {
  models: string[];
  accepted: number;
  median_ms: number | undefined;
  mean_tokens_in: number;
  mean_tokens_out: number;
}

export interface AskedAgain {
  /** In how many of the situations the two plans have the same steps. */
  same: number;
  stored: Cost;
  again: Cost;
  situations: Situation[];
}

/** Puts a world's last plans through the queue again, in the way that the flags name. It adds no row. */
export async function askAgain(
  store: Store,
  villager: Member | undefined,
  flags: Common & ModelFlags & { profile?: string; last?: number },
  closer: Closer,
): Promise<AskedAgain> {
  const plans = await lastPlans(store.sql, villager?.ledger_name, flags.last ?? USUAL_PLANS);
  if (plans.length === 0)
    throw new Fault("there is no answered plan to ask for again. Run the world with a model first.");
  const cast = toldApart(await readCast(store.sql));
  const terminal = closer.adopt(openTerminal());
  let worked: Awaited<ReturnType<typeof queueWithWorker>> | undefined;
  const situations: Situation[] = [];
  for (const { row, content, ms } of plans.reverse()) {
    terminal.live(`${bar(situations.length / plans.length, 30)} ${situations.length} of ${plans.length} plans`);
    const member = cast.find(({ ledger_name }) => ledger_name === row.villager) as Member;
    const moment = await momentFor(store, member, { ...flags, at: row.tick });
    // After the first moment, so that a mistake in the settings is refused before any model is loaded.
    worked ??= await queueWithWorker(store, flags, terminal, closer, "private");
    const look = { at: "plan", ...moment, dry: false, schema: true, why: false, asInRun: true } as const;
    const { reply } = await requestLook(worked.queue, look, worked.check);
    const { model, answer, judged, timing } = reply as NonNullable<LookResults["plan"]["reply"]>;

    const { asking, settings } = moment;
    const outcome = (verdict: Verdict, steps: readonly Step[]): Pick<Side, "plan" | "accepted"> => {
      const words = steps.map((step) => describeStep(step, settings.law.verbs, cast, asking.view)).join(", ");
      return { plan: verdict.failed ? describeVerdict(verdict) : words, accepted: !verdict.failed };
    };
    const { tokens_in, tokens_out } = row;
    situations.push({
      row: row.id,
      villager: member.name,
      tick: row.tick,
      stored: {
        model: row.model,
        ...outcome(row, content && "steps" in content ? content.steps : []),
        ms,
        tokens_in,
        tokens_out,
      },
      again: {
        model,
        ...outcome(verdictOf(refusalOf(judged)), isRefusal(judged) ? [] : judged.steps),
        ms: timing.busy_ms - timing.load_ms,
        tokens_in: answer.tokensIn,
        tokens_out: answer.tokensOut,
      },
    });
  }
  terminal.close();
  return {
    same: situations.filter(({ stored, again }) => stored.plan === again.plan).length,
    stored: costOf(situations.map(({ stored }) => stored)),
    again: costOf(situations.map(({ again }) => again)),
    situations,
  };
}

function costOf(sides: readonly Side[]): Cost {
  return {
    models: [...new Set(sides.map(({ model }) => model))],
    accepted: sides.filter(({ accepted }) => accepted).length,
    median_ms: spreadOf(sides.map(({ ms }) => ms))?.median,
    mean_tokens_in: total(sides.map(({ tokens_in }) => tokens_in)) / sides.length,
    mean_tokens_out: total(sides.map(({ tokens_out }) => tokens_out)) / sides.length,
  };
}
