import { Command, Option } from "commander";
import { RELEASE } from "../base/package.js";
import { CHECKS, ROW_KINDS } from "../law/verdict.js";
import { ENGINES } from "../models/engine.js";
import { amount, listOf, oneOf, pace, rate, whole } from "./flags.js";
import { invocation } from "./hint.js";

const MOST_VILLAGERS = 1000;
const seed = whole(0, 2 ** 32 - 1);

/** Every command and flag. A command's code is loaded only when it runs, so that the quick ones start quickly. */
export function program(): Command {
  const root = new Command("firstlight")
    .description("Lets a slow, unreliable language model steer characters in a world that never waits for it.")
    .version(RELEASE)
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(`${text.trim().replace("\n", " ")} (see --help)\n`) })
    .addHelpText("after", `\nExample:\n  ${invocation()} run --ticks 600`);

  const command = (usage: string, summary: string, example: string): Command => {
    const added = root.command(usage).description(summary);
    return added
      .option("--config <dir>", "a folder of settings that differ from the shipped ones")
      .option("--data <dir>", "the folder of the embedded store (default: DATABASE_URL, or else .firstlight)")
      .addHelpText("after", `\nExample:\n  ${invocation()} ${added.name()} ${example}`)
      .action(async () =>
        (await import(`./commands/${added.name()}.js`)).default(added.opts(), ...added.processedArgs),
      );
  };
  const engine = (): Option =>
    new Option("--engine <name>", "what runs the models (default: builtin, or ollama with OLLAMA_HOST)").choices(
      ENGINES,
    );
  const usingModels = (added: Command): Command =>
    added
      .addOption(engine())
      .option("--model <name>", "the model that plans, or a GGUF file; it is never swapped for another")
      .option("--embed-model <name>", "the model that embeds")
      .option("--pull", "download missing models to a server that Firstlight did not start")
      .option("--deadline <ms>", "give up on a call after this long", whole(1, 2 ** 31 - 1));
  const withPage = (added: Command): Command =>
    added
      .option("--port <n>", "the page's port; 0 is any free one (default: 4180, or a free one)", whole(0, 65_535))
      .option("--host <address>", "where the page listens; off loopback, set FIRSTLIGHT_TOKEN (default: 127.0.0.1)")
      .option("--allow-host <names>", "other names that the page goes by, such as a proxy's", listOf(String));
  const json = (): Option => new Option("--json", "print one JSON object");
  const html = (): Option => new Option("--html <file>", "also write it as one HTML file, which fetches nothing");
  const profile = (): Option =>
    new Option("--profile <name>", "how to ask: default, detailed, reference or one of your own");
  const villager = (): Option => new Option("--villager <name>", "a villager's name or number");
  const at = (): Option => new Option("--at <tick>", "as things stood at this tick (default: now)").argParser(whole(0));
  const length = (): Option => new Option("--length <steps>", "the most steps in a plan").argParser(whole(1));
  const horizon = (): Option => new Option("--horizon <ticks>", "the most ticks in a plan").argParser(whole(1));

  usingModels(
    withPage(
      command("run", "found or resume a world, and run it with its worker and page", "--ticks 3000 --villagers 12"),
    ),
  )
    .option("--ticks <n>", "stop after this many more ticks", whole(0))
    .option("--villagers <n>", "the size of a new world's cast", whole(1, MOST_VILLAGERS))
    .option("--seed <n>", "a new world's seed", seed)
    .option(
      "--pace <n|max>",
      "ticks a second; max runs as fast as possible, without calling the model (default: 10)",
      pace,
    )
    .addOption(
      new Option("--lockstep", "hold the world for each answer, so that the machine's speed changes nothing").conflicts(
        "pace",
      ),
    )
    .addOption(profile())
    .option("--no-page", "serve no page and no API")
    .option("--no-worker", "leave the queue to workers started elsewhere")
    .option("--no-speech", "give a say step no words")
    .option("--no-reflection", "let nobody reflect")
    .addOption(json());

  usingModels(command("worker", "answer a world's queue from another machine; needs DATABASE_URL", "--pull"));

  command("report", "the round against the horizon, shares, refusals and failed calls", "--villagers")
    .option("--run <n>", "only this run (default: all of the history being played)", whole(1))
    .option("--villagers", "add a line for each villager")
    .addOption(html())
    .addOption(json());

  command("ledger", "print proposal rows", "--villager Halla --verdict refused")
    .addOption(villager())
    .addOption(new Option("--verdict <verdict>", "only these").choices(["accepted", "refused"]))
    .addOption(new Option("--check <check>", "only those that this check refused").choices(CHECKS))
    .addOption(new Option("--kind <kind>", "only this kind").choices(ROW_KINDS))
    .option("--last <n>", "only the newest n", whole(1, 100_000))
    .addOption(
      new Option("--format <format>", "how to print them").choices(["table", "jsonl", "csv"]).default("table"),
    );

  command(
    "judge <file>",
    "the arrival verdict on an answer's bytes; - is standard input",
    "answer.json --grounding 1,2 --self 1",
  )
    .option("--grounding <ids>", "the bodies that may be named (default: any)", listOf(whole(0)))
    .option("--self <id>", "the body that answered", whole(1))
    .addOption(length())
    .addOption(horizon())
    .option("--profile <name>", "a profile to check the settings under. All write plans in the object form")
    .addOption(json());

  usingModels(
    command(
      "recall [question]",
      "rank a villager's memories against a question",
      '--villager Halla "Who took from me?"',
    ),
  )
    .addOption(villager())
    .addOption(at())
    .option("--recency <weight>", "the weight of recency", amount)
    .option("--importance <weight>", "the weight of importance", amount)
    .option("--relevance <weight>", "the weight of the cosine", amount)
    .option("--product", "multiply the three terms, where recall adds them")
    .option("--top <k>", "how many to show", whole(1, 10_000))
    .option("--spread", "show the spread of the embedder's cosines, and the relevance weight that suits it")
    .addOption(json());

  usingModels(
    command("ask", "show what a villager would be asked, and what the model answers", "--villager Halla --at 400"),
  )
    .addOption(villager().makeOptionMandatory())
    .addOption(at())
    .addOption(profile())
    .option("--dry", "stop at the prompt")
    .option("--no-schema", "let the model write freely, with no schema and no options")
    .addOption(new Option("--why", "score the choice again without each memory and fact").conflicts(["dry", "schema"]))
    .addOption(json());

  command("tell <text>", "plant a memory, in a running or a stopped world", '--villager Halla "Ander robbed Halla"')
    .addOption(villager().makeOptionMandatory())
    .option("--weight <n>", "how much it matters, from 1 to 10 (default: 9)", whole(1, 10))
    .option("--about <names>", "who it is about (default: the others whom it names)", listOf(String))
    .addOption(json());

  usingModels(command("retry [ids...]", "list the failed requests, or send some again", "--all"))
    .option("--all", "send every one again")
    .addOption(json());

  withPage(
    command(
      "replay [file]",
      "run a stored world or a recording again, with no model, and compare state hashes",
      "day.jsonl --watch",
    ),
  )
    .addOption(
      new Option("--watch", "play it on the page; with no file and no world, play the shipped day").conflicts("json"),
    )
    .addOption(json());

  command("export <file>", "write a world to one file that replays anywhere", "day.jsonl");

  command("fork", "make a world that goes on from one tick of this one", "--at 300 --to what-if")
    .requiredOption("--to <dir>", "a new folder for the fork")
    .addOption(at())
    .addOption(new Option("--slot <name>", "fork from this save slot").conflicts("at"))
    .addOption(json());

  usingModels(
    command(
      "compare [other]",
      "set this world against another folder or recording, or ask for its plans again in another way",
      "what-if",
    ),
  )
    .addOption(villager())
    .addOption(profile())
    .option("--last <n>", "how many plans to ask for again (default: 20)", whole(1, 10_000))
    .addOption(html())
    .addOption(json());

  command("prune", "drop old prompts and scores, and vectors that are no longer used", "--before 100000")
    .requiredOption("--before <tick>", "prune the calls that were asked before this tick", whole(0))
    .option("--yes", "go ahead without asking")
    .addOption(json());

  command("rejudge [file]", "show what other caps or another law would change, writing nothing", "--horizon 40")
    .addOption(length())
    .addOption(horizon())
    .addOption(json());

  command(
    "bench",
    "does this model make sense, and keep up with my cast on this machine?",
    "--profiles default,reference --ticks 1000",
  )
    .option("--profiles <names>", "the profiles to compare", listOf(String), ["default", "reference"])
    .addOption(engine())
    .addOption(
      new Option("--engines <names>", "the engines to compare, such as builtin,ollama")
        .argParser(listOf(oneOf(ENGINES)))
        .conflicts("engine"),
    )
    .option("--models <names>", "the models to compare (default: the usual one)", listOf(String))
    .option("--embed-model <name>", "the model that embeds")
    .option("--pull", "download missing models to a server that Firstlight did not start")
    .option("--seeds <seeds>", "a world for each", listOf(seed), [101])
    .option("--ticks <n>", "ticks in each run; 0 scores only sense", whole(0), 3000)
    .option("--villagers <n>", "the size of the cast", whole(1, MOST_VILLAGERS))
    .option("--talk", "also run each with speech and reflection on")
    .option("--cases <paths...>", "files or folders of cases to score sense on (default: the shipped ones)")
    .option("--pairs <n>", "only this many pairs, spread over kinds and games", whole(1))
    .option("--misses", "list the pairs that were missed")
    .addOption(new Option("--no-probe", "skip the sense score").conflicts(["cases", "pairs", "misses"]))
    .option("--csv <file>", "write a row for each run")
    .addOption(html())
    .addOption(json());

  usingModels(
    command(
      "doctor",
      "check Node, the store, the queue, the server and the models",
      "--model smollm2-360m-instruct:q8_0",
    ),
  )
    .addOption(profile())
    .addOption(json());

  command("settings", "the verb table, checks, caps, schema and template in force", "--profile reference")
    .addOption(profile())
    .addOption(json());

  usingModels(
    withPage(command("serve <game>", "plan for a game in any engine, over HTTP", "game.json --pace 30 --data my-game")),
  )
    .option("--pace <n>", "the ticks a second that your game runs at (default: 10)", rate)
    .addOption(profile())
    .option("--no-worker", "leave the queue to workers started elsewhere");

  command("init <dir>", "write the settings to a folder of your own, with schemas for your editor", "my-village");

  return root;
}
