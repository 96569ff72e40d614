import type { SchemaObject } from "ajv";
import type { Step, VerbTable } from "../../game/verbs.js";
import type { Menu, Names } from "../menu.js";
import type { Judged } from "../verdict.js";

/** A parsed plan. The reasons are kept apart from the steps, so that no check can read one. */
export interface Plan {
  steps: Step[];
  reasons: string[];
}

/** One way to write a plan. */
export interface Form {
  read(answer: string, table: VerbTable, names: Names): Judged<Plan>;
  /** Allows whatever the table does. */
  openSchema(table: VerbTable): SchemaObject;
  /** Allows only what is on this character's menu. */
  narrowSchema(menu: Menu): SchemaObject;
}
