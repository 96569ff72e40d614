import { nameOf } from "../../game/view.js";
import { requestLook } from "../../jobs/client.js";
import { describeStep } from "../../law/describe.js";
import { describeVerdict, isRefusal, refusalOf, verdictOf } from "../../law/verdict.js";
import { textOf } from "../../models/question.js";
import { readCast } from "../../store/tables/cast.js";
import type { ModelFlags } from "../flags.js";
import { type MomentFlags, momentOf, recallLines } from "../moment.js";
import { print, printJson, quote, rounded } from "../print.js";
import { queueWithWorker } from "../queue-access.js";
import { openTerminal } from "../terminal.js";
import { visit } from "../visit.js";

export default function ask(
  flags: MomentFlags & ModelFlags & { dry?: boolean; schema: boolean; json?: boolean },
): Promise<void> {
  return visit(flags, async (store, closer) => {
    const { asking, settings } = await momentOf(store, flags);
    const terminal = closer.adopt(openTerminal());
    const { queue, check } = await queueWithWorker(store, flags, terminal, closer, "private");
    const sight = await requestLook(
      queue,
      { at: "plan", asking, settings, dry: flags.dry === true, schema: flags.schema },
      check,
    );
    terminal.close();
    if (flags.json) return printJson({ ...asking, ...sight });

    const cast = await readCast(store.sql);
    print(`${nameOf(cast, asking.self)} at tick ${asking.tick}`, `Situation: ${sight.situation}`, "");
    print(...recallLines(sight.top, sight.grounding, cast), "", "Prompt:", ...quote(textOf(sight.prompt)));
    if (!sight.reply) return;
    const { model, answer, judged, timing } = sight.reply;
    if (answer.thinking) print("", "Thinking:", ...quote(answer.thinking));
    print("", `Answer, from ${model}:`, ...quote(answer.text), "");
    if (!isRefusal(judged))
      print(
        `Steps: ${judged.steps.map((step) => describeStep(step, settings.law.verbs, cast, asking.view)).join(", ")}`,
      );
    print(
      `Verdict: ${describeVerdict(verdictOf(refusalOf(judged)))}`,
      `Cost: ${rounded(timing.busy_ms)} ms (load ${rounded(timing.load_ms)}, embed ${rounded(timing.embed_ms)}, prompt ${rounded(timing.prompt_ms)}, ` +
        `output ${rounded(timing.output_ms)}); ${answer.tokensIn} tokens in, ${answer.tokensOut} out; stopped by ${answer.stop}`,
    );
  });
}
