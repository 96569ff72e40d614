import { withFields } from "../base/log.js";
import type { Planner } from "../run/planner.js";
import type { Terminal } from "./terminal.js";

/** Prints each ledger row and logs each failed request as a run goes. With `toLog`, the rows are logged too. */
export function follow({ events }: Planner, terminal: Terminal, toLog = false): void {
  events.on("row", ({ id, tick, villager, kind, verdict, failed }, words) => {
    const line = `#${id} tick ${tick} ${villager} ${words}`;
    if (toLog) withFields(terminal.log, { row: id, tick, villager, kind, verdict, failed }).info(line);
    else terminal.print(line);
  });
  events.on("failed", (request, message) =>
    withFields(terminal.log, { request }).warn(`request ${request} failed: ${message}`),
  );
}
