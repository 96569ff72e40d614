import type { Figure } from "../../../sim/scene.js";
import type { Line } from "../../shapes.js";
import type { Pen } from "./pen.js";

const WIDEST = 180;
const LEADING = 15;
const PADDING = 7;
const ABOVE_HEAD = 16;

interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** Draws each line over its speaker, inside the map and clear of the bubbles before it. */
export function drawBubbles(pen: Pen, figures: readonly Figure[], lines: readonly Line[]): void {
  const { context, pixel } = pen;
  const placed: Box[] = [];
  pen.inPixels({ x: -0.5, y: -0.5 }, () => {
    context.font = "12px Inter, system-ui, sans-serif";
    context.textAlign = "left";
    for (const { speaker, words } of lines) {
      const figure = figures.find(({ id }) => id === speaker);
      if (!figure) continue;
      const [x, y] = [(figure.x + 0.5) / pixel, (figure.y + 0.5) / pixel];
      const rows = wrap(context, words);
      const width = Math.min(WIDEST, Math.max(...rows.map((row) => context.measureText(row).width))) + 2 * PADDING;
      const height = rows.length * LEADING + 2 * PADDING - 2;
      const left = Math.max(4, Math.min(x - width / 2, context.canvas.clientWidth - width - 4));
      const above = { left, top: y - ABOVE_HEAD - height, width, height };
      const fits = above.top > 0 && !placed.some((other) => overlap(above, other));
      const box = fits ? above : { ...above, top: y + ABOVE_HEAD + 8 };
      placed.push(box);

      const edge = fits ? box.top + height : box.top;
      context.beginPath();
      context.roundRect(left, box.top, width, height, 8);
      context.moveTo(x - 5, edge);
      context.lineTo(x, edge + (fits ? 7 : -7));
      context.lineTo(x + 5, edge);
      Object.assign(context, { strokeStyle: pen.ink("bubble-edge"), lineWidth: 2, fillStyle: pen.ink("bubble") });
      context.stroke();
      context.fill();
      context.fillStyle = pen.ink("ink");
      for (const [index, row] of rows.entries())
        context.fillText(row, left + PADDING, box.top + PADDING + 10 + index * LEADING, WIDEST);
    }
  });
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
