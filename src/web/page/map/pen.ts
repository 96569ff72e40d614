import type { Cell } from "../../../game/verbs.js";
import { colour } from "../theme.js";

/** Draws in cells, with whole numbers at their centres, and in the theme's colours by name. */
export interface Pen {
  context: CanvasRenderingContext2D;
  /** One CSS pixel, in cells. */
  pixel: number;
  ink(name: string): string;
  /** Covers the whole canvas: with a colour, or with what another pen of its size has drawn. */
  cover(by: string | Pen): void;
  disc(at: Cell, radius: number, ink: string): void;
  ring(at: Cell, radius: number, width: number, ink: string): void;
  line(through: readonly Cell[], width: number, ink: string, dashes?: number[]): void;
  shape(corners: readonly Cell[], ink: string): void;
  /** Draws in CSS pixels from this spot, as text needs. */
  inPixels(at: Cell, draw: () => void): void;
}

/** Fits the canvas to this element on the screen, for a ground this many cells wide. */
export function penOn(canvas: HTMLCanvasElement, { clientWidth, clientHeight }: Element, cells: number): Pen {
  canvas.width = Math.max(1, Math.round(clientWidth * devicePixelRatio));
  canvas.height = Math.max(1, Math.round(clientHeight * devicePixelRatio));
  const context = canvas.getContext("2d", { alpha: false }) as CanvasRenderingContext2D;
  const scale = canvas.width / cells;
  const pixel = cells / clientWidth;
  context.setTransform(scale, 0, 0, scale, scale / 2, scale / 2);
  context.lineCap = "round";
  context.lineJoin = "round";

  const inks = new Map<string, string>();
  const ink = (name: string): string => inks.get(name) ?? (inks.set(name, colour(name)).get(name) as string);
  const circle = ({ x, y }: Cell, radius: number): void => {
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
  };
  const trace = (through: readonly Cell[]): void => {
    context.beginPath();
    for (const { x, y } of through) context.lineTo(x, y);
  };
  const fill = (name: string): void => {
    context.fillStyle = ink(name);
    context.fill();
  };
  const stroke = (width: number, name: string, dashes: number[] = []): void => {
    Object.assign(context, { lineWidth: width, strokeStyle: ink(name) }).setLineDash(dashes);
    context.stroke();
  };

  return {
    context,
    pixel,
    ink,
    cover: (by) => {
      context.save();
      context.resetTransform();
      if (typeof by === "string")
        Object.assign(context, { fillStyle: ink(by) }).fillRect(0, 0, canvas.width, canvas.height);
      else context.drawImage(by.context.canvas, 0, 0);
      context.restore();
    },
    disc: (at, radius, name) => {
      circle(at, radius);
      fill(name);
    },
    ring: (at, radius, width, name) => {
      circle(at, radius);
      stroke(width, name);
    },
    line: (through, width, name, dashes) => {
      trace(through);
      stroke(width, name, dashes);
    },
    shape: (corners, name) => {
      trace(corners);
      fill(name);
    },
    inPixels: ({ x, y }, draw) => {
      context.save();
      context.transform(pixel, 0, 0, pixel, x, y);
      context.setLineDash([]);
      draw();
      context.restore();
    },
  };
}

export function beside({ x, y }: Cell, across: number, down: number): Cell {
  return { x: x + across, y: y + down };
}

export function between(from: Cell, to: Cell, part: number): Cell {
  return { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part };
}
