import type { Cell } from "../../../game/verbs.js";
import type { Scene, Terrain } from "../../../sim/scene.js";
import { beside, type Pen } from "./pen.js";

/** Draws what never changes: grass, water, rocks, the woods at the rim, and homes. */
export function drawGround(pen: Pen, { width, height, rows }: Terrain): void {
  const tileAt = ({ x, y }: Cell): string | undefined => rows[y]?.[x];
  const cells = Array.from({ length: width * height }, (_, at) => ({ x: at % width, y: Math.floor(at / width) }));
  const tiled = (tile: string): Cell[] => cells.filter((cell) => tileAt(cell) === tile);
  const onRim = ({ x, y }: Cell): boolean => x === 0 || y === 0 || x === width - 1 || y === height - 1;

  pen.cover("grass");
  for (const cell of cells) if (noise(cell, 1) < 0.05) pen.disc(cell, 1 + 1.6 * noise(cell, 2), "meadow");
  for (const home of tiled("H")) pen.disc(home, 1.05, "yard");
  for (const cell of tiled(".")) if (noise(cell, 3) < 0.09) drawTuft(pen, cell);

  // Thick strokes between neighbours melt the square cells into one rounded pond.
  const water = tiled("~");
  const layers = [
    ["yard", 1.55],
    ["water", 1.1],
  ] as const;
  for (const [ink, thickness] of layers) {
    for (const cell of water) {
      pen.disc(cell, thickness / 2, ink);
      for (const next of [beside(cell, 1, 0), beside(cell, 0, 1), beside(cell, 1, 1), beside(cell, -1, 1)])
        if (tileAt(next) === "~") pen.line([cell, next], thickness, ink);
    }
  }
  for (const cell of water)
    if (noise(cell, 4) < 0.22) pen.line([beside(cell, -0.2, 0), beside(cell, 0.2, 0)], 0.07, "ripple");

  for (const cell of tiled("#")) (onRim(cell) ? drawTree : drawRock)(pen, cell);
  for (const home of tiled("H")) drawHome(pen, home);
}

/** A plant is as large as it is full. */
export function drawPlants(pen: Pen, plants: Scene["plants"]): void {
  for (const plant of plants) {
    const size = 0.08 + (0.15 * plant.grams) / plant.capacity;
    pen.disc(beside(plant, -size * 0.8, size / 2), size, "leaf");
    pen.disc(beside(plant, size * 0.8, size / 2), size, "leaf");
    pen.disc(beside(plant, 0, -size / 2), size * 1.1, "shoot");
  }
}

function drawTuft(pen: Pen, cell: Cell): void {
  const root = beside(cell, noise(cell, 5) - 0.5, noise(cell, 6) - 0.5);
  pen.line([beside(root, -0.1, -0.16), root, beside(root, 0.1, -0.16)], 0.05, "tuft");
}

function drawTree(pen: Pen, cell: Cell): void {
  const at = beside(cell, 0.3 * (noise(cell, 7) - 0.5), 0.3 * (noise(cell, 8) - 0.5));
  pen.disc(at, 0.55 + 0.2 * noise(cell, 9), noise(cell, 10) < 0.5 ? "wood" : "thicket");
}

function drawRock(pen: Pen, cell: Cell): void {
  const corners = [
    [-0.38, 0.26],
    [-0.24, -0.14],
    [0.06, -0.3],
    [0.32, -0.08],
    [0.4, 0.26],
  ] as const;
  pen.shape(
    corners.map(([across, down]) => beside(cell, across, down)),
    "rock",
  );
}

function drawHome(pen: Pen, home: Cell): void {
  const at = (across: number, down: number): Cell => beside(home, across, down);
  pen.shape([at(-0.36, -0.08), at(0.36, -0.08), at(0.36, 0.42), at(-0.36, 0.42)], "wall");
  pen.shape([at(-0.09, 0.14), at(0.09, 0.14), at(0.09, 0.42), at(-0.09, 0.42)], "door");
  pen.shape([at(-0.52, 0), at(0, -0.5), at(0.52, 0)], "roof");
}

/** From 0 to 1, and always the same for one cell and purpose, so that the ground keeps its look. */
function noise({ x, y }: Cell, purpose: number): number {
  return Math.abs(Math.sin(x * 127.1 + y * 311.7 + purpose * 74.7) * 43758.5453) % 1;
}
