// The SVG figures of an HTML file.
import stringWidth from "string-width";
import { total } from "../../measure/round.js";
import { type Cell, colourOf, gridOf, type Society } from "../../measure/society.js";
import { clipped } from "../print.js";
import { type Content, html, type Markup } from "./markup.js";

const WIDTH = 760;
/** Enough for the longest name with its id, since the id may be all that tells it apart. */
const LONGEST_LABEL = 52;
/** About the width of a letter. */
const LETTER = 7;

export type Colour = `var(--${"amber" | "blue" | "green" | "red" | "grey"})`;

export interface Bar {
  label: string;
  /** They are drawn end to end. */
  parts: [value: number, colour: Colour][];
  note: string;
}

/** Bars on one scale, on which `most` is the whole width. Default: the longest. */
export function bars(title: string, all: readonly Bar[], most?: number): Markup {
  const lengths = all.map(({ parts }) => total(parts.map(([value]) => value)));
  const left = roomFor(all.map(({ label }) => label));
  const width = WIDTH - left - roomFor(all.map(({ note }) => note));
  const scale = width / (most ?? (Math.max(...lengths) || 1));
  const rows = all.map(({ label, parts, note }, row) => {
    const before = (index: number): number => total(parts.slice(0, index).map(([value]) => value));
    const filled = parts.map(([value, colour], index) =>
      box(left + scale * before(index), 3, scale * value, 18, colour),
    );
    return html`<g transform="translate(0 ${24 * row})">${name(label, left - 8, 12)}
<rect class="well" x="${left}" y="3" width="${width}" height="18"/>${filled}<text x="${left + width + 8}" y="12">${note}</text></g>\n`;
  });
  return figure(title, WIDTH, 24 * all.length, rows);
}

export interface Level {
  from: number;
  to: number;
  value: number;
}

/** A value that holds for each span of ticks, against a limit. It is red where it is over. */
export function overTime(title: string, levels: readonly Level[], limit: { value: number; label: string }): Markup {
  const [left, right, top, bottom] = [52, WIDTH - 30, 14, 190];
  const [first, last] = [levels[0]?.from ?? 0, levels.at(-1)?.to ?? 0];
  const highest = 1.1 * Math.max(limit.value, ...levels.map(({ value }) => value));
  const x = (tick: number): number => tidy(left + ((right - left) * (tick - first)) / (last - first || 1));
  const y = (value: number): number => tidy(bottom - ((bottom - top) * value) / highest);
  const heights = marksIn(0, highest).map(
    (value) =>
      html`<line x1="${left}" x2="${right}" y1="${y(value)}" y2="${y(value)}"/>${name(String(value), left - 8, y(value))}`,
  );
  const ticks = marksIn(first, last).map(
    (tick) => html`<text x="${x(tick)}" y="${bottom + 14}" text-anchor="middle">${tick}</text>`,
  );
  const columns = levels.map(({ from, to, value }) => {
    const colour = value > limit.value ? "var(--red)" : "var(--blue)";
    const column = box(x(from), y(value), Math.max(1, x(to) - x(from) - 2), bottom - y(value), colour);
    return html`<g opacity="0.8"><title>${Math.round(value)} in ticks ${from} to ${to}</title>${column}</g>\n`;
  });
  return figure(title, WIDTH, bottom + 26, [
    html`<g class="axis">${heights}${ticks}</g>${columns}`,
    html`<line class="limit" x1="${left}" x2="${right}" y1="${y(limit.value)}" y2="${y(limit.value)}"/>`,
    name(limit.label, right - 4, y(limit.value) - 9),
  ]);
}

/** A row for each doer, and a column for each other. */
export function societyGrid(society: Society): Content {
  const { people, kinds } = society;
  const cells = gridOf(society);
  const digits = Math.max(...cells.flat().map((cell) => String(cell?.count ?? 0).length));
  const [across, down] = [Math.max(26, LETTER * digits + 6), 22];
  const margin = roomFor(people.map((person) => person.name));
  const heads = people.map(({ name: label }, at) => [
    name(label, margin - 8, margin + down * (at + 0.5)),
    html`<g transform="translate(${margin + across * (at + 0.5)} ${margin - 8}) rotate(90)">${name(label, 0, 0)}</g>`,
  ]);
  const [width, height] = [across - 2, down - 2];
  const drawn = (cell: Cell | undefined): Markup => {
    if (!cell) return html`<rect class="well" width="${width}" height="${height}"/>`;
    const bands = cell.bands.map(({ colour, from, to }) => box(width * from, 0, width * (to - from), height, colour));
    return html`<title>${cell.title}</title>${bands}<text x="${width / 2}" y="${height / 2}" text-anchor="middle">${cell.count}</text>`;
  };
  const body = cells.map((row, y) =>
    row.map(
      (cell, x) => html`<g transform="translate(${margin + across * x} ${margin + down * y + 1})">${drawn(cell)}</g>\n`,
    ),
  );
  return [
    legend(kinds.map(({ what, label }) => [label, colourOf(kinds, what)])),
    figure("Who did what to whom", margin + across * people.length, margin + down * people.length, [heads, body]),
  ];
}

export function legend(entries: readonly (readonly [label: string, colour: string])[]): Markup {
  const each = entries.map(([label, colour]) => html`<span><i style="background: ${colour}"></i>${label}</span>`);
  return html`<p class="legend">${each}</p>\n`;
}

function figure(title: string, width: number, height: number, body: Content): Markup {
  return html`<svg role="img" aria-label="${title}" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">${body}</svg>\n`;
}

function box(x: number, y: number, width: number, height: number, colour: string): Markup {
  return html`<rect x="${tidy(x)}" y="${y}" width="${tidy(width)}" height="${tidy(height)}" fill="${colour}"/>`;
}

/** A label that ends at a point. */
function name(label: string, x: number, y: number): Markup {
  return html`<text x="${x}" y="${y}" text-anchor="end">${clipped(label, LONGEST_LABEL)}</text>`;
}

function roomFor(labels: readonly string[]): number {
  return 16 + LETTER * Math.max(...labels.map((label) => stringWidth(clipped(label, LONGEST_LABEL))));
}

/** Up to seven round numbers in a range, for an axis. */
function marksIn(from: number, to: number): number[] {
  const rough = Math.max(1, (to - from) / 6);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((times) => times * power >= rough) ?? 10);
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, index) => (first + index) * step);
}

function tidy(length: number): number {
  return Math.round(10 * length) / 10;
}
