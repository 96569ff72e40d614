import Mustache from "mustache";
import { printable } from "../../base/printable.js";

/** HTML that is safe to write as it is. Only `html` makes one, so no name or answer can become markup by mistake. */
class Markup {
  readonly #source: string;

  constructor(source: string) {
    this.#source = source;
  }

  toString(): string {
    return this.#source;
  }
}

export type { Markup };

/** Text is escaped, a list is joined, and `false`, `null` and `undefined` give nothing. */
export type Content = Markup | string | number | false | null | undefined | readonly Content[];

/** A template tag. Put a value in an attribute only between double quotes. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(String.raw({ raw: parts }, ...values.map(sourceOf)));
}

function sourceOf(content: Content): string {
  if (content === false || content === null || content === undefined) return "";
  if (Array.isArray(content)) return content.map(sourceOf).join("");
  return content instanceof Markup ? String(content) : Mustache.escape(printable(String(content)));
}
