// Fills a user's template. docs/configuration.md lists the fields.
import Mustache from "mustache";
import { type Cell, type Verb, written } from "../game/verbs.js";
import { type Character, factsOf, nameOf, type View } from "../game/view.js";
import type { Asking } from "../law/request.js";
import { quoted } from "../law/words.js";
import type { Memory } from "./recall.js";
import type { MindSettings } from "./settings.js";

export function render(
  template: string,
  { topic, self, view }: Asking,
  memories: readonly Memory[],
  cast: readonly Character[],
  { law: { verbs }, phrases }: MindSettings,
): string {
  const fields = {
    ...characterFields(cast.find(({ id }) => id === self)),
    ...viewFields(view, cast),
    facts: listed(Object.entries(factsOf(view, phrases)).map(([name, value]) => ({ name, value }))),
    memories: listed(memories),
    verbs: listed(verbs.map(verbFields)),
    ...(topic.kind === "line" && { hearer: nameOf(cast, topic.hearer), after: topic.after && quoted(topic.after) }),
  };
  return Mustache.render(template, fields, undefined, { escape: String }).trimEnd();
}

/** Mustache cannot join a list, so each item says whether it is the last. */
function listed<Item extends object>(items: readonly Item[]): (Item & { last: boolean })[] {
  return items.map((item, index) => ({ ...item, last: index === items.length - 1 }));
}

function characterFields(character: Character | undefined): object {
  const persona = character?.persona ?? "";
  return {
    name: character?.name,
    persona,
    goal: character?.goal ?? "",
    trait: /^.*?([.!?](?=\s)|[。！？]|$)/su.exec(persona)?.[0],
  };
}

function viewFields(view: View, cast: readonly Character[]): object {
  // An absent field would be looked up in the enclosing section, so each is there, if empty.
  const cell = (at: Cell | undefined): string => (at ? written(at) : "");
  const sees = view.sees.map(({ id, at, distance, note }) => ({
    id,
    name: nameOf(cast, id),
    at: cell(at),
    distance: distance?.toFixed(1) ?? "",
    note: note ?? "",
  }));
  return {
    at: cell(view.at),
    home: cell(view.places?.home),
    sees: listed(sees),
    places: listed(Object.entries(view.places ?? {}).map(([name, at]) => ({ name, at: cell(at) }))),
    sets: listed(
      Object.entries(view.sets ?? {}).map(([name, members]) => ({ name, members: members.join(", ") || "none" })),
    ),
  };
}

function verbFields({ name, does, args }: Verb): object {
  const words = { cell: "PLACE", body: "NAME" } as Record<string, string | undefined>;
  const usage = [name, ...Object.entries(args).map(([key, { type }]) => words[type] ?? key.toUpperCase())].join(" ");
  return {
    name,
    does: does.replace(/\{(\w+)\}/g, (_, key: string) => key.toUpperCase()),
    usage,
    takesCell: Object.values(args).some(({ type }) => type === "cell"),
  };
}
