import type { FastifyReply } from "fastify";
import { z } from "zod";
import type { Api, OpenPlanner } from "../index.js";
import { NoSuchSlot, slotName } from "../run/slots.js";
import { resumed, slot } from "./messages.js";
import type { RemoteWorld } from "./remote-world.js";
import { validatorFor } from "./validator.js";

const params = z.object({ name: slotName.describe("The slot's name, percent-encoded") });

/** Save slots and new games. `game` gives what `GET /api/game` does, which a load and a new game answer with. */
export function slotRoutes(
  api: Api,
  planner: OpenPlanner<RemoteWorld>,
  game: (response: FastifyReply) => z.output<typeof resumed>,
): void {
  api.setValidatorCompiler(validatorFor("the slot"));
  // These calls have no body, but engines often label one anyway, or send `{}`.
  api.removeAllContentTypeParsers();
  api.addContentTypeParser("*", { parseAs: "string" }, (_request, _body, done) => done(null));
  api.setErrorHandler((error) => {
    throw error instanceof NoSuchSlot ? Object.assign(error, { statusCode: 404 }) : error;
  });

  api.get(
    "/api/game/saves",
    { schema: { operationId: "listSaves", summary: "Every slot, newest first", response: { 200: z.array(slot) } } },
    () => planner.saves(),
  );

  api.post(
    "/api/game/saves/:name",
    {
      schema: {
        operationId: "saveGame",
        summary: "Keep the game in a slot, as it stood at the last boundary",
        params,
        response: { 200: slot },
      },
    },
    (request) => planner.save(request.params.name),
  );

  api.delete(
    "/api/game/saves/:name",
    { schema: { operationId: "deleteSave", summary: "Delete a slot", params, response: { 200: params } } },
    async (request) => {
      await planner.deleteSave(request.params.name);
      return request.params;
    },
  );

  api.post(
    "/api/game/saves/:name/load",
    {
      schema: {
        operationId: "loadGame",
        summary: "Go back to a slot, and leave behind all that has happened since",
        params,
        response: { 200: resumed },
      },
    },
    async (request, response) => {
      await planner.load(request.params.name);
      return game(response);
    },
  );

  api.post(
    "/api/game/new",
    {
      schema: {
        operationId: "newGame",
        summary: "Start again at tick 0, with no characters, memories or state. The slots stay",
        response: { 200: resumed },
      },
    },
    async (_, response) => {
      await planner.newGame();
      return game(response);
    },
  );
}
