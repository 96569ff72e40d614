import { readSettings } from "../config/config.js";
import type { Folder } from "../config/files.js";
import type { Step } from "../game/verbs.js";
import { answer } from "../jobs/answer.js";
import { startMeter } from "../jobs/meter.js";
import { judgePlan } from "../law/kinds/plan.js";
import type { Asking } from "../law/request.js";
import { isRefusal } from "../law/verdict.js";
import { compose, shownFor } from "../mind/prompt.js";
import type { Models } from "../models/model.js";
import { SELF } from "./cases.js";
import type { Player } from "./sense.js";

/** Asks as a run would, at the profile's own temperature, but stops a plan that is chosen after its first intention. */
export function playerOf(models: Models, config: Folder, profile: string, signal: AbortSignal): Player {
  return async ({ cast, view, memories }, { game, seed }) => {
    const settings = readSettings(config, profile, game);
    const asking: Asking = { topic: { kind: "plan" }, self: SELF, tick: seed, view };
    const meter = startMeter(models, signal, 0);
    const composed = compose(asking, shownFor(asking, [], memories, settings), cast, settings, meter.tuned === true);
    const { text } = await answer(meter, composed, { most: 1 });
    // A server that two profiles share loads the model again for each, which is no cost of choosing.
    const { busy_ms, load_ms } = meter.read();
    const ms = busy_ms - load_ms;
    const judged = judgePlan(text, settings.law, asking);
    if (isRefusal(judged)) return { ms, refused: `refused by ${judged.failed}: ${judged.reason}` };
    return { ms, step: judged.steps[0] as Step };
  };
}
