import type { Asked } from "./stand-in.js";

interface Format {
  pattern?: string;
  properties?: { says?: object; statements?: { items: { properties: { from: { items: { enum: number[] } } } } } };
}

/** A stand-in's answer of every kind. Its plans speak to whoever is in sight, so that lines are asked for. */
export function sociable({ format }: Pick<Asked, "format">): string {
  const { pattern = "", properties } = (format ?? {}) as Format;
  if (properties?.says) return JSON.stringify({ says: "The berries are ripe." });
  const shown = properties?.statements?.items.properties.from.items.enum;
  if (shown) return JSON.stringify({ statements: [{ from: shown.slice(0, 1), text: "People here are kind." }] });
  const hearer = /say \(?(\p{Lu}\p{L}+)/u.exec(pattern)?.[1];
  return JSON.stringify(hearer ? `we met: say ${hearer}, wait, wait, wait` : "why not: go square home");
}
