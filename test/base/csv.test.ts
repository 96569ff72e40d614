import * as fc from "fast-check";
import { expect, it } from "vitest";
import { csv } from "../../src/base/csv.js";

/** The one cell of a one-cell table, as a spreadsheet reads it. */
function written(cell: string): string {
  const text = csv([{ cell }], ["cell"], false).slice(0, -1);
  return text.startsWith('"') ? text.slice(1, -1).replaceAll('""', '"') : text;
}

it("puts one quote mark before a formula, whatever blank or invisible characters hide its sign", () => {
  const blanks = fc.string({ unit: fc.constantFrom(..." \n\r\t\0\u00a0\u200b\u3000\ufeff"), maxLength: 3 });
  fc.assert(
    fc.property(blanks, fc.constantFrom(..."=+-@＝＋－＠"), fc.string(), (...parts) => {
      expect(written(parts.join(""))).toBe(`'${parts.join("")}`);
    }),
  );
});

it.each(["a = b", " plain", "two\nlines", '"quoted": =1'])("leaves %j as it is", (cell) => {
  expect(written(cell)).toBe(cell);
});
