import { hash } from "node:crypto";
import { stringify } from "safe-stable-stringify";
import { Misuse } from "../base/errors.js";
import { checked } from "../base/validate.js";
import type { Api, OpenPlanner, VerbTable } from "../index.js";
import { keepBodyText, withStateText } from "./exact-json.js";
import { type Call, callUnder, LARGEST_CALL, type Reply, reply, resumed, trouble } from "./messages.js";
import type { RemoteWorld } from "./remote-world.js";

const DEEPEST_STATE = 64;

/** The two calls that a game makes. Neither waits for the model or the database. */
export function gameRoutes(planner: OpenPlanner<RemoteWorld>, verbs: VerbTable): (api: Api) => void {
  const { world } = planner;
  const body = callUnder(verbs);
  let talk: Pick<Reply, "spoken" | "unanswered"> = { spoken: [], unanswered: [] };
  planner.events.on("spoken", (speaker, hearer, words) => talk.spoken.push({ speaker, hearer, words }));
  planner.events.on("unanswered", (speaker, hearer, words, why) =>
    talk.unanswered.push({ speaker, hearer, words, why }),
  );
  // After a restart the world may be behind the game, and that must not be taken for ticks that the game has skipped.
  let toldTick: number | undefined;
  const standing = (): Reply => {
    toldTick = planner.tick;
    return { tick: toldTick, orders: planner.orders, ...talk };
  };

  return (api) => {
    const textOf = keepBodyText(api);
    api.get(
      "/api/game",
      {
        schema: {
          operationId: "getGame",
          summary: "Where the game stands: its tick, state, characters and orders",
          response: { 200: resumed },
        },
      },
      (_, response) => {
        const { characters, stateJson: state } = world.snapshot();
        response.type("application/json; charset=utf-8").serializer(withStateText);
        return { ...standing(), characters, state };
      },
    );

    api.post(
      "/api/game/boundary",
      {
        bodyLimit: LARGEST_CALL,
        schema: {
          operationId: "crossBoundary",
          summary: "Cross one boundary, and take back the orders for the coming tick",
          body,
          response: { 200: reply, 400: trouble, 409: trouble, 503: trouble },
        },
        // Our own validator, so that a mistake gets the same kind of message as one in a config file.
        validatorCompiler: () => (sent) => {
          try {
            return { value: checked(body, sent, "the boundary") };
          } catch (error) {
            return { error: error as Error };
          }
        },
      },
      async (request, response) => {
        const call = request.body;
        const { tick } = planner;
        const hash = hashOf(call);
        if (call.tick === tick && hash === world.snapshot().last) return standing();
        if (call.tick <= tick || (call.tick > tick + 1 && toldTick !== tick)) {
          const error = `the next boundary is ${tick + 1}, and this call is for ${call.tick}. GET /api/game, and go on from there.`;
          return response.code(409).send({ error, tick });
        }
        if (planner.full) {
          const error = "the buffer of unsaved work is full. Hold the tick, and send this call again.";
          return response.code(503).header("retry-after", "1").send({ error, tick });
        }
        const { characters: _changed, left: _left, state, ...happened } = call;
        const stateJson = state === undefined ? undefined : textOf(request, "state");
        world.after(call, { last: hash, stateJson }, () => planner.boundary(happened));
        talk = { spoken: [], unanswered: [] };
        // The planner emits this boundary's events in microtasks, so wait for those to run.
        await Promise.resolve();
        return standing();
      },
    );
  };
}

function hashOf(call: Call): string {
  if (deeperThan(DEEPEST_STATE, call.state))
    throw new Misuse(`the boundary: state: expected at most ${DEEPEST_STATE} levels of nesting.`);
  return hash("sha256", stringify(call));
}

function deeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => deeperThan(levels - 1, inner));
}
