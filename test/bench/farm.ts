import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

const crop = { crop: { type: "choice", of: "crops" } };

/** Each side has four options, and one of them is right. */
export function weatherPair(kind: string, changes: object = {}): object {
  return {
    kind,
    about: `${kind} of weather`,
    both: { name: "Ida", sees: [{ name: "Ro" }, { name: "Pim" }], sets: { crops: ["beans"] } },
    sides: [
      { facts: { weather: "drought" }, expect: [{ verb: "water" }] },
      { facts: { weather: "frost" }, expect: [{ verb: "cover", crop: "beans" }], ...changes },
    ],
  };
}

/** Writes a file of cases for each game into a new folder. */
export function casesFolder(games: Record<string, object[]>): string {
  const folder = mkdtempSync(join(tmpdir(), "firstlight-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const verbs = [
    { name: "water", args: crop, span: 20, does: "waters the {crop}" },
    { name: "cover", args: crop, span: 20, does: "covers the {crop}" },
    { name: "greet", args: { who: { type: "body" } }, span: 10, does: "greets {who}" },
  ];
  for (const [game, pairs] of Object.entries(games))
    writeFileSync(join(folder, `${game}.json`), JSON.stringify({ game, verbs, pairs }));
  return folder;
}
