import { distance, FINE } from "./bodies.js";
import type { Grid } from "./ground.js";
import type { Body, Crowd } from "./state.js";

/** The side of a block, in cells. */
const BLOCK = 8;

export function openCrowd(grid: Grid, bodies: readonly Body[]): Crowd {
  const columns = Math.ceil(grid.width / BLOCK);
  const rows = Math.ceil(grid.height / BLOCK);
  // Linked lists of ids, ended by 0, so that filing allocates nothing.
  const heads = new Int32Array(columns * rows);
  const nexts = new Int32Array(bodies.length + 1);
  const block = (fine: number, blocks: number): number =>
    Math.max(0, Math.min(blocks - 1, Math.floor(fine / (BLOCK * FINE))));

  function refile(): void {
    heads.fill(0);
    for (const body of bodies) {
      const index = block(body.y, rows) * columns + block(body.x, columns);
      nexts[body.id] = heads[index] as number;
      heads[index] = body.id;
    }
  }

  function around(body: Body, cells: number): Body[] {
    const span = (cells + 0.1) * FINE; // A distance is rounded, and may be rounded down.
    const found: Body[] = [];
    for (let row = block(body.y - span, rows); row <= block(body.y + span, rows); row++) {
      for (let column = block(body.x - span, columns); column <= block(body.x + span, columns); column++) {
        for (let id = heads[row * columns + column]; id; id = nexts[id]) {
          const other = bodies[id - 1] as Body;
          if (other !== body && distance(body, other) <= cells) found.push(other);
        }
      }
    }
    return found;
  }

  refile();
  return { refile, around };
}
