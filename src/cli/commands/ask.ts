import { Misuse } from "../../base/errors.js";
import { toldApart } from "../../game/names.js";
import { nameOf } from "../../game/view.js";
import { requestLook } from "../../jobs/client.js";
import type { LookResults } from "../../jobs/look.js";
import { describeStep } from "../../law/describe.js";
import { describeVerdict, isRefusal, refusalOf, verdictOf } from "../../law/verdict.js";
import type { Decision } from "../../mind/choose.js";
import { textOf } from "../../models/question.js";
import { readCastAt } from "../../store/tables/cast.js";
import type { ModelFlags } from "../flags.js";
import { type MomentFlags, momentOf, recallLines } from "../moment.js";
import { percent, print, printJson, quote, rounded, table } from "../print.js";
import { queueWithWorker } from "../queue-access.js";
import { openTerminal } from "../terminal.js";
import { visit } from "../visit.js";

interface Flags extends MomentFlags, ModelFlags {
  dry?: boolean;
  schema: boolean;
  why?: boolean;
  json?: boolean;
}

export default function ask(flags: Flags): Promise<void> {
  return visit(flags, async (store, closer) => {
    const moment = await momentOf(store, flags);
    const { asking, settings } = moment;
    if (flags.why && settings.profile.form !== "choice")
      throw new Misuse("--why needs a profile that chooses. Add --profile default.");
    const terminal = closer.adopt(openTerminal());
    const { queue, check } = await queueWithWorker(store, flags, terminal, closer, "private");
    const how = { dry: flags.dry === true, schema: flags.schema, why: flags.why === true };
    const sight = await requestLook(queue, { at: "plan", ...moment, ...how }, check);
    terminal.close();
    if (flags.json) return printJson({ ...asking, ...sight, shown: sight.shown.map(({ id }) => id) });

    const cast = toldApart(await readCastAt(store.sql, asking.tick));
    print(`${nameOf(cast, asking.self)} at tick ${asking.tick}`, `Situation: ${sight.situation}`, "");
    print(...recallLines(sight.top, sight.grounding, cast), "", "Prompt:", ...quote(textOf(sight.prompt)));
    if (flags.dry && sight.options) print("", "Options:", ...quote(sight.options.join("\n")));
    if (!sight.reply) return;

    const { model, answer, judged, timing } = sight.reply;
    for (const decision of answer.decisions ?? []) print("", ...decisionLines(decision));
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
    if (flags.why) print("", ...whyLines(answer.decisions?.[0]?.chosen, sight.why));
  });
}

function decisionLines({ chosen, offered, leading }: Decision): string[] {
  const rows = leading.map(({ sentence, probability, exact }) => [
    sentence,
    percent(probability),
    sentence === chosen ? "chosen" : exact ? "" : "estimate",
  ]);
  const title = `Of ${offered} options: ${chosen}`;
  return rows.length > 0 ? [title, ...table(["option", "probability", ""], rows)] : [title];
}

function whyLines(chosen: string | undefined, why: LookResults["plan"]["why"]): string[] {
  if (!why) return ["This server gives no probabilities, so nothing can be weighed. Use --engine builtin or ollama."];
  const [most] = why.influences;
  if (!most) return ["The scene holds no memory and no fact to leave out."];
  const rows = why.influences.map(({ without, probability, likeliest }) => [without, percent(probability), likeliest]);
  return [
    `"${chosen}" has ${percent(why.probability)}. It moves most without "${most.without}".`,
    ...table(["without", "probability", "the likeliest act"], rows),
  ];
}
