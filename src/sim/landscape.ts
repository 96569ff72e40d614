import type { Cell } from "../game/verbs.js";
import type { VillageConfig } from "./config.js";
import { apart, cellOf, type Grid, mainland, type Spot, spotOf, survey, TILE, tileAt } from "./ground.js";
import { below, between, pick, type Rng, rngFor } from "./random.js";

const LEAST_AREA = 140;
const ASPECT = 10 / 7;
/** The most cells in one pond, and in one outcrop. */
const POND = 48;
const OUTCROP = 4;

interface Canvas extends Grid {
  tiles: string[];
}

/** Seeded ground, sized for the cast: a rim, ponds, rocks and plants, with all its land in one piece. */
export function growLandscape(config: VillageConfig): Grid {
  const { cellsEach, plantsEach, water, rock } = config.ground;
  const dice = rngFor(config.seed, "ground");
  const canvas = rimmed(Math.max(LEAST_AREA, config.villagers * cellsEach));
  const homes = config.cast.slice(0, config.villagers).flatMap((member) => member.home ?? []);
  const area = canvas.tiles.length;

  scatter(canvas, dice, homes, TILE.water, Math.round(area * water), POND);
  scatter(canvas, dice, homes, TILE.rock, Math.round(area * rock), OUTCROP);

  const ground = survey(canvas);
  const land = mainland(ground);
  for (const spot of ground.islands.filter((island) => island !== land).flat()) canvas.tiles[spot] = TILE.rock;

  const bare = [...land];
  const plants = Math.min(Math.ceil(config.villagers * plantsEach), Math.floor(land.length / 3));
  for (let sown = 0; sown < plants; sown++) {
    for (const spot of bare.splice(below(dice, bare.length), 1)) canvas.tiles[spot] = TILE.plant;
  }
  return canvas;
}

function rimmed(area: number): Canvas {
  const width = Math.round(Math.sqrt(area * ASPECT));
  const height = Math.round(area / width);
  const inner = TILE.rock + TILE.ground.repeat(width - 2) + TILE.rock;
  const edge = TILE.rock.repeat(width);
  return { width, height, tiles: [...(edge + inner.repeat(height - 2) + edge)] };
}

/** Paints about `cells` cells in patches of up to `patch`, and none near a home that the cast asks for. */
function scatter(canvas: Canvas, dice: Rng, homes: Cell[], tile: string, cells: number, patch: number): void {
  const patches = Math.ceil(cells / patch);
  for (let painted = 0; painted < patches; painted++) {
    for (const spot of blot(canvas, dice, cells / patches)) {
      const cell = cellOf(canvas, spot);
      if (homes.every((home) => apart(home, cell) > 2)) canvas.tiles[spot] = tile;
    }
  }
}

/** Overlapping discs, which make a rounded shape with no holes. */
function blot(canvas: Canvas, dice: Rng, size: number): Set<Spot> {
  const radius = Math.sqrt(size / 7);
  const span = Math.ceil(radius);
  const centres = [{ x: between(dice, 2, canvas.width - 3), y: between(dice, 2, canvas.height - 3) }];
  const spots = new Set<Spot>();
  while (spots.size < size && centres.length < 8) {
    const from = pick(dice, centres);
    const centre = { x: from.x + between(dice, -span, span), y: from.y + between(dice, -span, span) };
    centres.push(centre);
    for (let y = centre.y - span; y <= centre.y + span; y++) {
      for (let x = centre.x - span; x <= centre.x + span; x++) {
        const inside = apart(centre, { x, y }) <= radius;
        if (inside && tileAt(canvas, x, y) === TILE.ground) spots.add(spotOf(canvas, { x, y }));
      }
    }
  }
  return spots;
}
