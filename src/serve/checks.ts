/** Reach and freshness for a game that cannot be called back: both are read from the views that it has sent. */
import type { GameFile } from "../game/schemas.js";
import {
  argumentsOf,
  bodiesOf,
  distanceBetween,
  type Step,
  type Value,
  type VerbTable,
  written,
} from "../game/verbs.js";
import { factsOf, nameOf, type View } from "../game/view.js";
import type { Names } from "../law/menu.js";
import { valuesFor } from "../law/menu.js";

/** A step can be done if the newest view would offer it. */
export function reachBy({ cast, view }: Names, step: Step, verbs: VerbTable): string | undefined {
  if (view.withdrawn?.includes(step.verb)) return `${step.verb} is withdrawn`;
  const inSight = cast.filter(({ id }) => view.sees.some((seen) => seen.id === id));
  for (const { name, argument, value } of argumentsOf(verbs, step)) {
    // A route may lead through a cell that has no name.
    const onRoute =
      typeof value === "object" && view.routes?.some(({ via }) => via.some((stop) => isSame(stop, value)));
    if (argument.type === "number" || onRoute) continue;
    const named = valuesFor(argument, { cast: inSight, view }).filter((one) => isSame(one.value, value));
    const [first] = named;
    if (!first) {
      if (argument.type === "choice") return `${value} is no longer among the ${argument.of}`;
      if (typeof value === "object") return `cell ${written(value)} is none of the places in view`;
      return `${nameOf(cast, Number(value))} is out of sight`;
    }
    const inReach = view.reach?.[step.verb]?.[name];
    if (inReach && !named.some(({ label }) => inReach.some((reached) => reached === label || reached === value)))
      return `${first.label} is out of reach`;
  }
  return undefined;
}

/** Compares the newest view with the one that the plan was asked from. */
export function freshnessBy({ cast, view }: Names, step: Step, asked: View, game: GameFile): string | undefined {
  const { facts = [], drift = Infinity } = game.freshness;
  for (const fact of facts) {
    const [was = "nothing", now = "nothing"] = [factsOf(asked)[fact], factsOf(view)[fact]];
    if (was !== now) return `the prompt showed ${fact} as ${was}, and it is now ${now}`;
  }
  for (const id of bodiesOf(game.verbs, step)) {
    const [was, now] = [asked, view].map(({ sees }) => sees.find((seen) => seen.id === id)?.at);
    const cells = was && now ? distanceBetween(now, was) : 0;
    if (cells > drift)
      return `${nameOf(cast, id)} is ${cells.toFixed(1)} cells from where the prompt showed them, and the limit is ${drift}`;
  }
  return undefined;
}

/** Cells are compared as text, because engines send -0.0, and a step that has been stored holds 0. */
function isSame(a: Value, b: Value | undefined): boolean {
  return typeof a === "object" && typeof b === "object" ? written(a) === written(b) : a === b;
}
