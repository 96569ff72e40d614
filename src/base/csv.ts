import { stringify } from "csv-stringify/sync";

/** Rows as CSV. A cell that a spreadsheet would run as a formula gets a leading quote mark. */
export function csv(rows: readonly object[], columns: readonly string[], header: boolean): string {
  return stringify([...rows], { header, columns: [...columns], escape_formulas: true, cast: { boolean: String } });
}
