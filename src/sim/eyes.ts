import { cellUnder, distance } from "./bodies.js";
import { type Grid, TILE, tileAt } from "./ground.js";
import type { Body, Sim } from "./state.js";

/** The bodies that this one sees as it faces now, nearest first. */
export function inSight(sim: Sim, body: Body): Body[] {
  const { range, field, most } = sim.config.eyes;
  const edge = cosine(field / 2);
  return sim.crowd
    .around(body, range)
    .filter((other) => inField(body, other, edge) && inLine(sim.ground, body, other))
    .sort((a, b) => distance(body, a) - distance(body, b) || a.id - b.id)
    .slice(0, most);
}

/** Whether no rock stands between two bodies. Water hides nobody, and the answer is the same both ways. */
export function inLine(grid: Grid, a: Body, b: Body): boolean {
  const from = cellUnder(a);
  const to = cellUnder(b);
  const steps = Math.max(Math.abs(to.x - from.x), Math.abs(to.y - from.y));
  for (let step = 1; step < steps; step++) {
    const x = Math.round((from.x * (steps - step) + to.x * step) / steps);
    const y = Math.round((from.y * (steps - step) + to.y * step) / steps);
    if (tileAt(grid, x, y) === TILE.rock) return false;
  }
  return true;
}

function inField(body: Body, other: Body, edge: number): boolean {
  const x = other.x - body.x;
  const y = other.y - body.y;
  return x * body.dx + y * body.dy >= edge * Math.sqrt((x * x + y * y) * (body.dx * body.dx + body.dy * body.dy));
}

/** Bhaskara's formula, good to 0.002 from 0 to 180 degrees. Math.cos may differ from one machine to the next. */
function cosine(degrees: number): number {
  if (degrees > 90) return -cosine(180 - degrees);
  return (32_400 - 4 * degrees * degrees) / (32_400 + degrees * degrees);
}
