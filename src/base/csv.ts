import { stringify } from "csv-stringify/sync";

/** A spreadsheet may skip spaces, line breaks and invisible characters before the sign that starts a formula. */
const HIDDEN_FORMULA = /^[\s\p{Cc}\p{Cf}]+[=+\-@＝＋－＠]/u;

/** Rows as CSV. A cell that a spreadsheet would run as a formula gets a leading quote mark. */
export function csv(rows: readonly object[], columns: readonly string[], header: boolean): string {
  return stringify([...rows], {
    header,
    columns: [...columns],
    escape_formulas: true,
    cast: { boolean: String, string: (cell) => (HIDDEN_FORMULA.test(cell) ? `'${cell}` : cell) },
  });
}
