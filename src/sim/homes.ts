import { type Cell, written } from "../game/verbs.js";
import { type CastMember, type VillageConfig, VillageError } from "./config.js";
import { apart, cellOf, type Ground, mainland, obstacle, type Spot, spotOf, spotsOf, TILE } from "./ground.js";
import { between, pick, type Rng, rngFor } from "./random.js";

/** A home with fewer cells than this to walk on is cut off. A larger island will do. */
const LEAST_ISLAND = 4;
const HAMLET_RADIUS = 4;

export interface Dwelling {
  home: Spot;
  /** Where those who live on this island meet. */
  square: Spot;
}

/** A home for each of the cast: its own if it names one, then the map's in reading order, then seeded ones. */
export function settle(config: VillageConfig, ground: Ground, cast: readonly CastMember[]): Dwelling[] {
  const named = cast.map(({ name, home }) => home && checked(ground, home, `cast.json: ${name}'s home`));
  const drawn = spotsOf(ground, TILE.home).filter((spot) => !named.includes(spot));
  const given = named.map((home) => {
    if (home !== undefined) return home;
    const spot = drawn.shift();
    return spot === undefined ? undefined : checked(ground, cellOf(ground, spot), "map.txt: the H");
  });
  const seeded = hamlets(config, ground, given);
  const homes = given.map((home) => home ?? (seeded.shift() as Spot));

  const squares = ground.islands.map((island, index) => {
    const neighbours = homes.filter((home) => ground.islandAt[home] === index);
    return neighbours.length > 0 ? middleOf(ground, island, neighbours) : undefined;
  });
  return homes.map((home) => ({ home, square: squares[ground.islandAt[home] as number] ?? home }));
}

/** A home for one more, found in the same way. Nobody else's home or square moves for it. */
export function lodge(
  config: VillageConfig,
  ground: Ground,
  dwellings: readonly Dwelling[],
  { name, home: own }: CastMember,
): Dwelling {
  const taken = dwellings.map(({ home }) => home);
  const drawn = spotsOf(ground, TILE.home).find((spot) => !taken.includes(spot));
  const cell = own ?? cellOf(ground, drawn ?? (hamlets(config, ground, [...taken, undefined])[0] as Spot));
  const home = checked(ground, cell, `cast.json: ${name}'s home`);
  const neighbour = dwellings.find((other) => ground.islandAt[other.home] === ground.islandAt[home]);
  return { home, square: neighbour?.square ?? home };
}

function checked(ground: Ground, home: Cell, whose: string): Spot {
  const blocked = obstacle(ground, home);
  if (blocked) throw new VillageError(`${whose} at ${written(home)} is ${blocked}; move it onto open ground`);
  const spot = spotOf(ground, home);
  const room = ground.islands[ground.islandAt[spot] as number]?.length ?? 0;
  if (room < LEAST_ISLAND) {
    throw new VillageError(
      `${whose} at ${written(home)} is cut off; move it, or give it at least ${LEAST_ISLAND} cells of land to walk on`,
    );
  }
  return spot;
}

/** Homes on the mainland, in loose clusters, one for each gap in `given`. */
function hamlets(config: VillageConfig, ground: Ground, given: readonly (Spot | undefined)[]): Spot[] {
  const wanted = given.filter((home) => home === undefined).length;
  const land = mainland(ground);
  const plots = land.length < LEAST_ISLAND ? [] : land.filter((spot) => ground.tiles[spot] !== TILE.plant);
  const free = new Set(plots);
  for (const home of given) if (home !== undefined) free.delete(home);
  if (free.size < wanted) {
    const [file, fix] =
      config.map === null ? ["village.json", "raise ground.cellsEach"] : ["map.txt", "draw more ground"];
    throw new VillageError(
      `${file}: the ground is too small, with room for ${given.length - wanted + free.size} of ${given.length} homes; ${fix}, or ask for fewer villagers`,
    );
  }

  const dice = rngFor(config.seed, "homes");
  const centres: Cell[] = [];
  return Array.from({ length: wanted }, (_, index) => {
    if (index % config.ground.hamlet === 0) centres.push(clearing(ground, dice, plots, centres));
    const home = plotNear(ground, dice, free, centres.at(-1) as Cell) ?? pick(dice, [...free]);
    free.delete(home);
    return home;
  });
}

/** Of a few random plots, the one furthest from the other hamlets, so that hamlets spread over the land. */
function clearing(ground: Ground, dice: Rng, plots: readonly Spot[], taken: readonly Cell[]): Cell {
  const room = (cell: Cell): number => Math.min(...taken.map((other) => apart(cell, other)));
  return Array.from({ length: 6 }, () => cellOf(ground, pick(dice, plots))).reduce((best, cell) =>
    room(cell) > room(best) ? cell : best,
  );
}

function plotNear(ground: Ground, dice: Rng, free: ReadonlySet<Spot>, centre: Cell): Spot | undefined {
  for (let tries = 0; tries < 20; tries++) {
    const x = centre.x + between(dice, -HAMLET_RADIUS, HAMLET_RADIUS);
    const y = centre.y + between(dice, -HAMLET_RADIUS, HAMLET_RADIUS);
    const spot = spotOf(ground, { x, y });
    if (!obstacle(ground, { x, y }) && free.has(spot)) return spot;
  }
  return undefined;
}

/** The spot of the island that is nearest to the middle of its homes. */
function middleOf(ground: Ground, island: readonly Spot[], homes: readonly Spot[]): Spot {
  const mean = (axis: "x" | "y"): number =>
    homes.reduce((sum, home) => sum + cellOf(ground, home)[axis], 0) / homes.length;
  const middle = { x: mean("x"), y: mean("y") };
  const off = (spot: Spot): number => apart(cellOf(ground, spot), middle);
  return island.reduce((best, spot) => (off(spot) < off(best) ? spot : best));
}
