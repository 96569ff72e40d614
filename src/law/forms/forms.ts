import { objectForm } from "./object.js";
import { terseForm } from "./terse.js";

export const FORMS = { object: objectForm, terse: terseForm } as const;

export type FormName = keyof typeof FORMS;
