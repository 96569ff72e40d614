import stringWidth from "string-width";
import { printable } from "../base/printable.js";

export type Entry = string | number | null | undefined;

export type Table = [heads: readonly string[], rows: readonly (readonly Entry[])[]];

/** Writes results to standard output, with control characters escaped. */
export function print(...lines: (string | readonly string[])[]): void {
  process.stdout.write(`${lines.flat().map(printable).join("\n")}\n`);
}

/** JSON's own escapes cover only some of what can steer a terminal, and `printable` adds the rest. */
export function printJson(value: unknown): void {
  print(JSON.stringify(value));
}

/** Text of several lines, set off from what is around it. */
export function quote(text: string): string[] {
  return text.split("\n").map((line) => `  | ${line}`);
}

/** Columns of numbers go to the right, and the rest to the left. */
export function table(...[heads, rows]: Table): string[] {
  const lines = [heads, ...rows].map((row) => row.map(cellOf));
  const columns = numericColumns(heads, rows).map((numeric, at) => ({
    width: lines.reduce((most, row) => Math.max(most, row[at]?.width ?? 0), 0),
    numeric,
  }));
  return lines.map((row) =>
    columns
      .map(({ width, numeric }, at) => {
        const cell = row[at] ?? cellOf("");
        const padding = " ".repeat(width - cell.width);
        return numeric ? padding + cell.text : cell.text + padding;
      })
      .join("  ")
      .trimEnd(),
  );
}

/** For each column, whether it holds only numbers. */
export function numericColumns(...[heads, rows]: Table): boolean[] {
  return heads.map((_, at) => rows.length > 0 && rows.every((row) => /^[\d.,%×-]*$/.test(String(row[at] ?? ""))));
}

function cellOf(entry: Entry): { text: string; width: number } {
  const text = printable(String(entry ?? "-"));
  return { text, width: stringWidth(text) };
}

export function bar(part: number, width: number): string {
  const filled = Math.round(Math.min(1, Math.max(0, part)) * width);
  return "█".repeat(filled) + "░".repeat(width - filled);
}

export function percent(share: number | null | undefined): string {
  return share === null || share === undefined ? "-" : `${(100 * share).toFixed(1)}%`;
}

export function rounded(value: number | null | undefined): string {
  return value === null || value === undefined ? "-" : String(Math.round(value));
}

export function megabytes(bytes: number): string {
  return `${(bytes / 1e6).toFixed(1)} MB`;
}

export function clipped(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 1).replace(/\p{Cs}$/u, "")}…` : text;
}
