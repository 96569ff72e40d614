import type { Figure } from "../../../sim/scene.js";
import type { Standing } from "../../shapes.js";
import { STATES } from "../format.js";
import { beside, between, type Pen } from "./pen.js";

const PARCEL_MS = 700;
/** With cells smaller than this, names would cover the map, so only the chosen one has its own. */
const NAMED_FROM_PIXELS = 13;

export interface Selection {
  standings: ReadonlyMap<number, Standing>;
  chosen: number | undefined;
}

/** Draws the villagers, each in the colour of its state, with walks and parcels. */
export function drawPeople(pen: Pen, figures: readonly Figure[], { standings, chosen }: Selection, time: number): void {
  const radius = Math.max(0.36, 4 * pen.pixel);
  const toneOf = ({ id }: Figure): string => {
    const { tone } = STATES[standings.get(id)?.state ?? "waiting"];
    return tone === "habit" || tone === "unreachable" ? "body" : tone;
  };

  for (const figure of figures) {
    const goal = figure.path.at(-1);
    const tone = toneOf(figure);
    if (!goal || (tone !== "plan" && figure.id !== chosen)) continue;
    pen.line([...figure.path.toReversed(), figure], 0.13, tone, [0, 0.34]);
    pen.ring(goal, 0.2, 0.08, tone);
  }

  for (const figure of figures) {
    const tone = toneOf(figure);
    if (tone === "plan" || tone === "generate") {
      pen.context.globalAlpha = 0.25;
      pen.disc(figure, radius * (tone === "plan" ? 1.8 : 2 + 0.4 * Math.sin(time / 180)), tone);
      pen.context.globalAlpha = 1;
    }
    if (figure.id === chosen) pen.ring(figure, radius * 2, 2 * pen.pixel, "ink");
    pen.disc(figure, radius + 1.5 * pen.pixel, "outline");
    pen.disc(figure, radius, tone);
    const gaze = beside(figure, 0.5 * radius * Math.cos(figure.heading), 0.5 * radius * Math.sin(figure.heading));
    pen.disc(gaze, 0.26 * radius, "outline");
  }

  for (const figure of figures) {
    const other = figures.find(({ id }) => id === figure.whom);
    if (!other || (figure.act !== "hand" && figure.act !== "take")) continue;
    const part = (time % PARCEL_MS) / PARCEL_MS;
    const parcel = beside(
      between(figure, other, figure.act === "hand" ? part : 1 - part),
      0,
      -0.6 * Math.sin(Math.PI * part),
    );
    pen.disc(parcel, 0.2, "outline");
    pen.disc(parcel, 0.14, "parcel");
  }

  const named = figures.filter(({ id }) => id === chosen || pen.pixel <= 1 / NAMED_FROM_PIXELS);
  drawNames(
    pen,
    named.map((figure) => ({
      ...beside(figure, 0, radius),
      name: standings.get(figure.id)?.name ?? "",
      bold: figure.id === chosen || toneOf(figure) === "plan",
    })),
  );
}

/** A name that would cover another is left out, and the bold ones go first. */
function drawNames(pen: Pen, names: { x: number; y: number; name: string; bold: boolean }[]): void {
  const { context, pixel } = pen;
  const drawn: typeof names = [];
  for (const one of names.sort((a, b) => Number(b.bold) - Number(a.bold))) {
    if (drawn.some(({ x, y }) => Math.abs(x - one.x) < 36 * pixel && Math.abs(y - one.y) < 11 * pixel)) continue;
    drawn.push(one);
    pen.inPixels(one, () => {
      context.font = `${one.bold ? 600 : 500} 11px Inter, system-ui, sans-serif`;
      context.textAlign = "center";
      context.fillStyle = pen.ink(one.bold ? "ink" : "label");
      context.fillText(one.name, 0, 14, 90);
    });
  }
}
