import { hash } from "node:crypto";
import type { FastifyReply } from "fastify";
import { stringify } from "safe-stable-stringify";
import type { z } from "zod";
import { Misuse } from "../base/errors.js";
import type { Api, OpenPlanner, VerbTable } from "../index.js";
import { keepBodyText, withStateText } from "./exact-json.js";
import { type Call, callUnder, LARGEST_CALL, type Reply, reply, resumed, trouble } from "./messages.js";
import type { RemoteWorld } from "./remote-world.js";
import { slotRoutes } from "./slot-routes.js";
import { validatorFor } from "./validator.js";

const DEEPEST_STATE = 64;

/** The calls that a game makes. Only those on slots wait for the database, and none waits for the model. */
export function gameRoutes(planner: OpenPlanner<RemoteWorld>, verbs: VerbTable): (api: Api) => void {
  const body = callUnder(verbs);
  let talk: Pick<Reply, "spoken" | "unanswered"> = { spoken: [], unanswered: [] };
  // After a restart or a load the world may be behind the game, and that must not be taken for ticks that it has skipped.
  let toldTick: number | undefined;
  planner.events.on("spoken", (speaker, hearer, words) => talk.spoken.push({ speaker, hearer, words }));
  planner.events.on("unanswered", (speaker, hearer, words, why) =>
    talk.unanswered.push({ speaker, hearer, words, why }),
  );
  planner.events.on("history", () => {
    talk = { spoken: [], unanswered: [] };
    toldTick = undefined;
  });
  const standing = (): Reply => ({ tick: planner.tick, orders: planner.orders, ...talk });
  const told = <Told extends Reply>(sent: Told): Told => {
    toldTick = sent.tick;
    return sent;
  };
  const game = (response: FastifyReply): z.output<typeof resumed> => {
    const { characters, stateJson: state } = planner.world.snapshot();
    response.type("application/json; charset=utf-8").serializer(withStateText);
    return { ...standing(), characters, state };
  };

  return (api) => {
    // The reply to a load does not count as `told`: a boundary from the history that was left may be on its way.
    api.register(async (scope: Api) => slotRoutes(scope, planner, game));
    api.setValidatorCompiler(validatorFor("the boundary"));
    api.removeAllContentTypeParsers();
    api.addContentTypeParser("*", (_request, _body, done) =>
      done(
        Object.assign(new Misuse('the boundary: send it with "Content-Type: application/json".'), { statusCode: 415 }),
      ),
    );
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
      (_, response) => told(game(response)),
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
      },
      async (request, response) => {
        const call = request.body;
        const { tick, world } = planner;
        const state = textOf(request, "state");
        if (state && state.depth > DEEPEST_STATE)
          throw new Misuse(`the boundary: state: expected at most ${DEEPEST_STATE} levels of nesting.`);
        const stateJson = state?.text;
        const hash = hashOf(call, stateJson);
        if (call.tick === tick && hash === world.snapshot().last) return told(standing());
        if (call.tick <= tick || (call.tick > tick + 1 && toldTick !== tick)) {
          const error = `the next boundary is ${tick + 1}, and this call is for ${call.tick}. GET /api/game, and go on from there.`;
          return response.code(409).send({ error, tick });
        }
        if (planner.full) {
          const error = "too much work is unsaved, or a slot is being loaded. Hold the tick, and send this call again.";
          return response.code(503).header("retry-after", "1").send({ error, tick });
        }
        const { characters: _changed, left: _left, state: _parsed, ...happened } = call;
        world.after(call, { last: hash, stateJson }, () => planner.boundary(happened));
        talk = { spoken: [], unanswered: [] };
        // The planner emits this boundary's events in microtasks, so wait for those to run.
        await Promise.resolve();
        return told(standing());
      },
    );
  };
}

function hashOf({ state: _parsed, ...call }: Call, stateJson = ""): string {
  return hash("sha256", stringify(call) + stateJson);
}
