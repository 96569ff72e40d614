import type { Cell } from "../game/verbs.js";

export const TILE = { ground: ".", water: "~", plant: "*", rock: "#", home: "H" } as const;

/** A cell as one number, counted in reading order. */
export type Spot = number;

export interface Grid {
  width: number;
  height: number;
  /** One of `TILE` for each spot. */
  tiles: readonly string[];
}

/** All that never changes. It follows from the config, so no snapshot holds it. */
export interface Ground extends Grid {
  /** The spots of each stretch of land that can be walked across. */
  islands: readonly (readonly Spot[])[];
  /** By spot, its place in `islands`, or -1 where nobody can stand. */
  islandAt: Int32Array;
  plants: readonly Spot[];
  /** By spot, its place in `plants`. */
  plantAt: ReadonlyMap<Spot, number>;
}

export const SIDES: readonly Cell[] = [
  { x: 1, y: 0 },
  { x: 0, y: 1 },
  { x: -1, y: 0 },
  { x: 0, y: -1 },
];

export function spotOf(grid: Grid, cell: Cell): Spot {
  return cell.y * grid.width + cell.x;
}

export function cellOf(grid: Grid, spot: Spot): Cell {
  return { x: spot % grid.width, y: Math.floor(spot / grid.width) };
}

export function apart(a: Cell, b: Cell): number {
  return Math.sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

/** The tile at a cell. Undefined off the map. */
export function tileAt(grid: Grid, x: number, y: number): string | undefined {
  return x >= 0 && x < grid.width && y >= 0 && y < grid.height ? grid.tiles[y * grid.width + x] : undefined;
}

export function standable(grid: Grid, x: number, y: number): boolean {
  const tile = tileAt(grid, x, y);
  return tile !== undefined && tile !== TILE.water && tile !== TILE.rock;
}

/** What keeps a body off this cell, in words that follow "is". Undefined if it can stand there. */
export function obstacle(grid: Grid, cell: Cell): string | undefined {
  const tile = Number.isInteger(cell.x) && Number.isInteger(cell.y) ? tileAt(grid, cell.x, cell.y) : undefined;
  if (tile === undefined) return `off the map, which ends at ${grid.width - 1},${grid.height - 1}`;
  if (tile === TILE.water) return "open water";
  return tile === TILE.rock ? "rock" : undefined;
}

/** Whether a path joins two spots, the first of which can be stood on. */
export function joined(ground: Ground, from: Spot, to: Spot): boolean {
  return ground.islandAt[from] === ground.islandAt[to];
}

export function isShore(grid: Grid, spot: Spot): boolean {
  const { x, y } = cellOf(grid, spot);
  return SIDES.some((side) => tileAt(grid, x + side.x, y + side.y) === TILE.water);
}

export function spotsOf(grid: Grid, tile: string): Spot[] {
  return [...grid.tiles.keys()].filter((spot) => grid.tiles[spot] === tile);
}

/** The largest island. It is empty if there is no land at all. */
export function mainland(ground: Ground): readonly Spot[] {
  return ground.islands.reduce((most, island) => (island.length > most.length ? island : most), []);
}

export function survey(grid: Grid): Ground {
  const islands: Spot[][] = [];
  const islandAt = new Int32Array(grid.tiles.length).fill(-1);
  const claim = (island: Spot[], x: number, y: number): void => {
    const spot = spotOf(grid, { x, y });
    if (!standable(grid, x, y) || islandAt[spot] !== -1) return;
    islandAt[spot] = islands.length;
    island.push(spot);
  };
  for (const start of grid.tiles.keys()) {
    const island: Spot[] = [];
    claim(island, start % grid.width, Math.floor(start / grid.width));
    for (const spot of island) {
      const { x, y } = cellOf(grid, spot);
      for (const side of SIDES) claim(island, x + side.x, y + side.y);
    }
    if (island.length > 0) islands.push(island);
  }
  const plants = spotsOf(grid, TILE.plant);
  const plantAt = new Map(plants.map((spot, plant) => [spot, plant]));
  return { width: grid.width, height: grid.height, tiles: grid.tiles, islands, islandAt, plants, plantAt };
}
