import { VillageError } from "./config.js";
import { type Grid, TILE } from "./ground.js";

const LONGEST_SIDE = 256;
const KNOWN: ReadonlySet<string> = new Set(Object.values(TILE));
const LEGEND = "use . for ground, ~ for water, * for a plant, # for rock or H for a home";

/** Reads a drawn map. Short rows are filled with rock, and no rim is added, so a cell is where it was drawn. */
export function readMap(text: string): Grid {
  const lines = text
    .replace(/^\uFEFF/, "")
    .split("\n")
    .map((line) => line.trimEnd());
  const rows = lines.slice(lines.findIndex(Boolean), lines.findLastIndex(Boolean) + 1);
  if (rows.length === 0) throw new VillageError("map.txt is empty: draw a map, or delete the file for seeded ground");
  lines.forEach(checkLine);

  const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
  if (width > LONGEST_SIDE || rows.length > LONGEST_SIDE) {
    throw new VillageError(
      `map.txt is ${width} by ${rows.length} cells: cut it to ${LONGEST_SIDE} by ${LONGEST_SIDE} or less`,
    );
  }
  return { width, height: rows.length, tiles: rows.flatMap((row) => [...row.padEnd(width, TILE.rock)]) };
}

function checkLine(line: string, index: number): void {
  for (const [column, character] of [...line].entries()) {
    if (KNOWN.has(character)) continue;
    throw new VillageError(
      `map.txt line ${index + 1}, column ${column + 1}: ${JSON.stringify(character)} is not a tile; ${LEGEND}`,
    );
  }
}
