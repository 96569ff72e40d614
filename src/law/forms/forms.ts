import type { SchemaObject } from "ajv";
import type { Step, VerbTable } from "../../game/verbs.js";
import type { Character, View } from "../../game/view.js";
import type { Menu } from "../menu.js";
import type { Judged } from "../verdict.js";
import { objectForm } from "./object.js";
import { terseForm } from "./terse.js";

/** What the names in an answer stand for. */
export interface Names {
  cast: readonly Character[];
  view: View;
}

/** The reasons are kept apart from the steps, for people to read. */
export interface Reading {
  steps: Step[];
  reasons: string[];
}

/** One way to write a plan. */
export interface Form {
  read(answer: string, table: VerbTable, names: Names): Judged<Reading>;
  /** Allows whatever the table does. */
  openSchema(table: VerbTable): SchemaObject;
  /** Allows only what is on this character's menu. */
  narrowSchema(menu: Menu): SchemaObject;
}

export const FORMS = { object: objectForm, terse: terseForm } as const;

export type FormName = keyof typeof FORMS;
