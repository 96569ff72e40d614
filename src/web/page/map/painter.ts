import type { Cell } from "../../../game/verbs.js";
import type { Figure, Scene, Terrain } from "../../../sim/scene.js";
import type { ServerEvents } from "../../shapes.js";
import { scenes } from "../data/stream.js";
import { REFRESH_RATES } from "../refresh-rates.js";
import { onResizeOrTheme } from "../theme.js";
import { drawBubbles } from "./bubbles.js";
import { drawGround, drawPlants } from "./ground.js";
import { between, type Pen, penOn } from "./pen.js";
import { drawPeople, type Selection } from "./people.js";

/** A little longer than the time between two scenes, so that figures do not stop when one is late. */
const GLIDE_MS = 240;
const PLANTS_EVERY_TICKS = 30;
/** A move of more cells than this is a seek in a recording, and is not animated. */
const LONGEST_GLIDE = 6;

type VillageScene = Scene & ServerEvents["scene"];

export interface Painter {
  show(selection: Selection): void;
  /** Who is at this point of the canvas, in CSS pixels. */
  figureAt(point: Cell): Figure | undefined;
  stop(): void;
}

/**
 * Ground and plants are drawn off the screen, only as often as they change. The screen gets one opaque canvas, which
 * is cheap to show without a GPU. When no scene comes, nothing is drawn.
 */
export function startPainter(canvas: HTMLCanvasElement, terrain: Terrain): Painter {
  const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
  let pens: { ground: Pen; plants: Pen; people: Pen } | undefined;
  let selection: Selection = { standings: new Map(), chosen: undefined };
  let scene = scenes.latest as VillageScene | undefined;
  let glide = { from: [] as Figure[], since: 0 };
  let figures: Figure[] = [];
  let plantsAt = -Infinity;
  let timer: ReturnType<typeof setTimeout> | undefined;

  const paint = (): void => {
    timer = undefined;
    if (!pens || !scene) return;
    const time = performance.now();
    const part = still ? 1 : Math.min(1, (time - glide.since) / GLIDE_MS);
    figures = scene.bodies.map((figure, index) => glided(glide.from[index], figure, part));
    if (Math.abs(scene.tick - plantsAt) >= PLANTS_EVERY_TICKS) {
      plantsAt = scene.tick;
      pens.plants.cover(pens.ground);
      drawPlants(pens.plants, scene.plants);
    }
    pens.people.cover(pens.plants);
    drawPeople(pens.people, figures, selection, time);
    drawBubbles(pens.people, figures, scene.lines);
    if (part < 1) timer = setTimeout(paint, REFRESH_RATES.frameMs);
  };
  const wake = (): void => {
    timer ??= setTimeout(paint);
  };

  scenes.listener = (next: ServerEvents["scene"]): void => {
    scene = next as VillageScene;
    glide = { from: figures, since: performance.now() - REFRESH_RATES.frameMs / 2 };
    wake();
  };
  const stopWatching = onResizeOrTheme(canvas, () => {
    const penFor = (layer = document.createElement("canvas")): Pen => penOn(layer, canvas, terrain.width);
    pens = { ground: penFor(), plants: penFor(), people: penFor(canvas) };
    drawGround(pens.ground, terrain);
    pens.people.cover(pens.ground);
    plantsAt = -Infinity;
    wake();
  });

  return {
    show: (next) => {
      selection = next;
      wake();
    },
    figureAt: (point) => {
      const pixel = pens?.people.pixel ?? 0;
      const away = ({ x, y }: Cell): number => Math.hypot(x + 0.5 - point.x * pixel, y + 0.5 - point.y * pixel);
      return figures.filter((figure) => away(figure) < 22 * pixel).sort((a, b) => away(a) - away(b))[0];
    },
    stop: () => {
      scenes.listener = undefined;
      stopWatching();
      clearTimeout(timer);
    },
  };
}

function glided(from: Figure | undefined, to: Figure, part: number): Figure {
  if (from?.id !== to.id || Math.hypot(to.x - from.x, to.y - from.y) > LONGEST_GLIDE) return to;
  return { ...to, ...between(from, to, part) };
}
