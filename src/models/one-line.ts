import { stripVTControlCharacters } from "node:util";

const LONGEST = 300;

/** Makes another program's text fit for a log, a row and a terminal: short, printable and free of secrets. */
export function oneLine(text: string, secrets: readonly string[] = []): string {
  const forms = secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)]);
  // Hide before cutting, or the cut could leave the front of a secret behind.
  const hidden = forms.reduce((rest, secret) => rest.replaceAll(secret, "***"), text);
  const line = stripVTControlCharacters(hidden.slice(0, 4 * LONGEST))
    .replace(/[\p{C}\s]+/gu, " ")
    .trim();
  const letters = [...line];
  return letters.length > LONGEST ? `${letters.slice(0, LONGEST).join("")}…` : line.replace(/\.$/, "");
}

/** Why something threw, looking past the bare "fetch failed" that wraps a network error. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error.cause) return reasonOf(error.cause);
  return error.message || (error as NodeJS.ErrnoException).code || error.name;
}
