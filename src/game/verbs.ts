/** A character's id. A verb's argument of type `body` holds one. */
export type BodyId = number;

/** A position, in the game's own units. */
export interface Cell {
  x: number;
  y: number;
  z?: number;
}

/** What one named argument of a verb holds. */
export type Argument =
  | { type: "cell" }
  | { type: "body" }
  /** `offer` lists the amounts that may be chosen. If `does` does not place the argument, the middle one is used. */
  | { type: "number"; offer?: readonly number[] }
  /** One member of the set that the view lists under the name `of`. */
  | { type: "choice"; of: string };

/** One row of a verb table. Schemas, prompts and checks are all rendered from these rows. */
export interface Verb {
  name: string;
  args: Readonly<Record<string, Argument>>;
  /** Ticks that a step is given before the next one is due. */
  span: number;
  /** What a character does, as a sentence with no subject. It may place its arguments: "gives {who} the {item}". */
  does: string;
  /** Takes the place of `does` where the model chooses, for a game that words its written-out prompts another way. */
  sentence?: string;
  /** The step takes the character elsewhere, so later steps of the plan cannot target the people in sight now. */
  moves?: boolean;
  /** For a verb that `moves` to a cell: the cells that one step covers. A longer walk gets more steps. */
  covers?: number;
  /** The step starts a conversation with the character that it names, and the model is then asked for the words. */
  speaks?: boolean;
}

export type VerbTable = readonly Verb[];

/** An argument's value. A string is a member of a set, or else an unknown name, which the grounding check refuses. */
export type Value = Cell | number | string;

/** One step of a plan. The model's reason for it is left out, so that no check can depend on it. */
export interface Step {
  verb: string;
  args: Readonly<Record<string, Value>>;
}

export function findVerb(table: VerbTable, name: string): Verb | undefined {
  return table.find((verb) => verb.name === name);
}

/** Whether the verb takes a character to a place that its one argument names. A route is walked with the first such. */
export function isWalk({ moves, args }: Verb): boolean {
  const [only, ...others] = Object.values(args);
  return moves === true && others.length === 0 && (only?.type === "cell" || only?.type === "choice");
}

/** The ticks that these steps add up to. An unknown verb counts as 0. */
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

/** A cell as text, such as "2,7". */
export function written({ x, y, z }: Cell): string {
  return z === undefined ? `${x},${y}` : `${x},${y},${z}`;
}

export function distanceBetween(a: Cell, b: Cell): number {
  return Math.hypot(a.x - b.x, a.y - b.y, (a.z ?? 0) - (b.z ?? 0));
}
