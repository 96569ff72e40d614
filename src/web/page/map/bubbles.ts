import type { Figure } from "../../../sim/scene.js";
import type { Line } from "../../shapes.js";
import type { Pen } from "./pen.js";

// All in CSS pixels.
const WIDEST = 180;
const LEADING = 15;
const PADDING = 7;
const MARGIN = 4;
const GAP = { above: 16, below: 24 };
const TAIL = 7;
/** A bubble further than this from its speaker would be hard to match to anybody. */
const FURTHEST = 140;

interface Point {
  x: number;
  y: number;
}

interface Size {
  width: number;
  height: number;
}

interface Box extends Size {
  left: number;
  top: number;
}

interface Bubble extends Box {
  head: Point;
  rows: string[];
}

/** Draws each line by its speaker. The newest are placed first, and one with no room is left out. */
export function drawBubbles(pen: Pen, figures: readonly Figure[], lines: readonly Line[]): void {
  const { context, pixel } = pen;
  const map = { width: context.canvas.clientWidth, height: context.canvas.clientHeight };
  const placed: Bubble[] = [];
  pen.inPixels({ x: -0.5, y: -0.5 }, () => {
    context.font = "12px Inter, system-ui, sans-serif";
    context.textAlign = "left";
    for (const { speaker, words } of lines.toSorted((a, b) => b.tick - a.tick)) {
      const figure = figures.find(({ id }) => id === speaker);
      if (!figure) continue;
      const head = { x: (figure.x + 0.5) / pixel, y: (figure.y + 0.5) / pixel };
      const rows = wrap(context, words);
      const width = Math.min(WIDEST, Math.max(0, ...rows.map((row) => context.measureText(row).width))) + 2 * PADDING;
      const box = placeBubble(head, { width, height: rows.length * LEADING + 2 * PADDING - 2 }, map, placed);
      if (box) placed.push({ ...box, head, rows });
    }
    // In reverse, so that the long tail of a stacked bubble passes behind the ones placed before it.
    for (const bubble of placed.toReversed()) drawBubble(pen, bubble);
  });
}

/** The nearest place above or below the speaker that is inside the map and clear of the other bubbles. */
function placeBubble(speaker: Point, size: Size, map: Size, others: readonly Box[]): Box | undefined {
  const [above, below] = [speaker.y - GAP.above - size.height, speaker.y + GAP.below];
  const stacked = others.flatMap(({ top, height }) => [top - size.height - MARGIN, top + height + MARGIN]);
  const distance = (top: number): number => Math.max(above - top, top - below);
  const tops = [above, below, ...stacked]
    .filter((top) => distance(top) >= 0 && distance(top) <= FURTHEST)
    .sort((a, b) => distance(a) - distance(b));
  const lefts = [0.5, 0.9, 0.1].map((share) =>
    Math.max(MARGIN, Math.min(speaker.x - share * size.width, map.width - size.width - MARGIN)),
  );
  const inside = ({ left, top, width, height }: Box): boolean =>
    top >= 0 && top + height <= map.height && left + width <= map.width;
  return tops
    .flatMap((top) => lefts.map((left) => ({ ...size, left, top })))
    .find((box) => inside(box) && !others.some((other) => overlap(box, other)));
}

function drawBubble({ context, ink }: Pen, { left, top, width, height, head, rows }: Bubble): void {
  const [edge, tip] = top < head.y ? [top + height, head.y - GAP.above + TAIL] : [top, head.y + GAP.below - TAIL];
  const x = Math.max(left + 12, Math.min(head.x, left + width - 12));
  context.beginPath();
  context.roundRect(left, top, width, height, 8);
  context.moveTo(x - 5, edge);
  context.lineTo(head.x, tip);
  context.lineTo(x + 5, edge);
  Object.assign(context, { strokeStyle: ink("bubble-edge"), lineWidth: 2, fillStyle: ink("bubble") });
  context.stroke();
  context.fill();
  context.fillStyle = ink("ink");
  for (const [index, row] of rows.entries())
    context.fillText(row, left + PADDING, top + PADDING + 10 + index * LEADING, WIDEST);
}

function wrap(context: CanvasRenderingContext2D, words: string): string[] {
  const rows = [""];
  for (const { segment } of new Intl.Segmenter(undefined, { granularity: "word" }).segment(words)) {
    const longer = rows.at(-1) + segment;
    const breaks = /[\p{L}\p{N}]/u.test(segment) && context.measureText(longer).width > WIDEST - PADDING;
    if (breaks) rows.push(segment);
    else rows[rows.length - 1] = longer;
  }
  return rows.map((row) => row.trim()).filter(Boolean);
}

function overlap(a: Box, b: Box): boolean {
  return a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height && b.top < a.top + a.height;
}
