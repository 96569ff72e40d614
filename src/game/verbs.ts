export type BodyId = number;

export interface Cell {
  x: number;
  y: number;
}

/** What one named argument of a verb holds. */
export type Argument =
  | { type: "cell" }
  | { type: "body" }
  /** `offer` lists the amounts that a narrowed schema lets the model choose from. */
  | { type: "number"; offer?: readonly number[] }
  /** One member of the set that the view lists under the name `of`. */
  | { type: "choice"; of: string };

/** One row of a verb table. Schemas, prompts and checks are all rendered from these rows. */
export interface Verb {
  name: string;
  args: Readonly<Record<string, Argument>>;
  /** Ticks that a step is given before the next one is due. */
  span: number;
  /** What it does, in the prompt's words. */
  does: string;
  /** The step takes the character elsewhere, so whoever was in sight is not offered after it. */
  moves?: boolean;
  /** The step opens a conversation with the body that it names. */
  speaks?: boolean;
}

export type VerbTable = readonly Verb[];

/** A string is a member of a set, or a name that stood for no known body or place. */
export type Value = Cell | number | string;

/** A step as the checks receive it. It has no reason, so no check can read one. */
export interface Step {
  verb: string;
  args: Readonly<Record<string, Value>>;
}

export function findVerb(table: VerbTable, name: string): Verb | undefined {
  return table.find((verb) => verb.name === name);
}

/** The ticks that these steps add up to. A verb outside the table counts for nothing. */
export function spanOf(table: VerbTable, steps: readonly Step[]): number {
  return steps.reduce((ticks, step) => ticks + (findVerb(table, step.verb)?.span ?? 0), 0);
}

/** Each argument that the table gives this step's verb, with the value that the step has for it. */
export function argumentsOf(
  table: VerbTable,
  step: Step,
): { name: string; argument: Argument; value: Value | undefined }[] {
  return Object.entries(findVerb(table, step.verb)?.args ?? {}).map(([name, argument]) => ({
    name,
    argument,
    value: step.args[name],
  }));
}

export function bodiesOf(table: VerbTable, step: Step): BodyId[] {
  return argumentsOf(table, step).flatMap(({ argument, value }) =>
    argument.type === "body" && typeof value === "number" ? [value] : [],
  );
}
