import type { Cell } from "../game/verbs.js";
import { cellOf, type Ground, joined, SIDES, type Spot, standable } from "./ground.js";

const STRAIGHT = 5;
const DIAGONAL = 7;
const WAYS: readonly Cell[] = [...SIDES, { x: 1, y: 1 }, { x: -1, y: 1 }, { x: -1, y: -1 }, { x: 1, y: -1 }];

/** Searches keep nothing between calls but scratch space, so a resumed world finds the same ways. */
export interface Paths {
  /** A shortest way, goal first and next step last. Empty if there is none, or if the two are one spot. */
  between(from: Spot, to: Spot): Spot[];
  /** The wanted spot that is the fewest steps away, among the nearest `among`. */
  nearest(from: Spot, wanted: (spot: Spot) => boolean, among?: number): Spot | undefined;
}

/** Whether one step leads from x,y to the cell dx,dy away. A diagonal may not cut a corner. */
export function canStep(ground: Ground, x: number, y: number, dx: number, dy: number): boolean {
  if (Math.abs(dx) > 1 || Math.abs(dy) > 1) return false;
  return standable(ground, x + dx, y + dy) && standable(ground, x + dx, y) && standable(ground, x, y + dy);
}

export function openPaths(ground: Ground): Paths {
  const { width } = ground;
  // A spot's cost and parent count only while its mark is the current search's, which saves clearing them.
  const marks = new Float64Array(ground.tiles.length);
  const costs = new Int32Array(ground.tiles.length);
  const parents = new Int32Array(ground.tiles.length);
  let search = 0;

  /** A*. Costs are small whole numbers, so the frontier is a list of buckets, by detour, and needs no heap. */
  function between(from: Spot, to: Spot): Spot[] {
    if (!joined(ground, from, to)) return [];
    const goal = cellOf(ground, to);
    const start = cellOf(ground, from);
    const direct = crowCost(start.x - goal.x, start.y - goal.y);
    const frontier: (Spot[] | undefined)[] = [[from]];
    marks[from] = ++search;
    costs[from] = 0;
    for (const bucket of frontier) {
      for (let spot = bucket?.pop(); spot !== undefined; spot = bucket?.pop()) {
        if (spot === to) return wayBack(from, to);
        const { x, y } = cellOf(ground, spot);
        for (const way of WAYS) {
          if (!canStep(ground, x, y, way.x, way.y)) continue;
          const next = spot + way.y * width + way.x;
          const cost = (costs[spot] as number) + crowCost(way.x, way.y);
          if (marks[next] === search && (costs[next] as number) <= cost) continue;
          marks[next] = search;
          costs[next] = cost;
          parents[next] = spot;
          const detour = cost + crowCost(x + way.x - goal.x, y + way.y - goal.y) - direct;
          frontier[detour] ??= [];
          frontier[detour].push(next);
        }
      }
    }
    return [];
  }

  function wayBack(from: Spot, to: Spot): Spot[] {
    const way: Spot[] = [];
    for (let spot = to; spot !== from; spot = parents[spot] as Spot) way.push(spot);
    return way;
  }

  function nearest(from: Spot, wanted: (spot: Spot) => boolean, among = Infinity): Spot | undefined {
    const queue = [from];
    marks[from] = ++search;
    for (const spot of queue) {
      if (wanted(spot)) return spot;
      if (queue.length >= among) continue;
      const { x, y } = cellOf(ground, spot);
      for (const side of SIDES) {
        const next = spot + side.y * width + side.x;
        if (!standable(ground, x + side.x, y + side.y) || marks[next] === search) continue;
        marks[next] = search;
        queue.push(next);
      }
    }
    return undefined;
  }

  return { between, nearest };
}

/** The cost of going dx,dy with nothing in the way. */
function crowCost(dx: number, dy: number): number {
  const diagonals = Math.min(Math.abs(dx), Math.abs(dy));
  return diagonals * DIAGONAL + (Math.max(Math.abs(dx), Math.abs(dy)) - diagonals) * STRAIGHT;
}
