import { maxHeaderSize } from "node:http";
import type { AddressInfo } from "node:net";
import cookie from "@fastify/cookie";
import helmet from "@fastify/helmet";
import swagger from "@fastify/swagger";
import fastify, {
  type FastifyBaseLogger,
  type FastifyError,
  type FastifyInstance,
  type RawReplyDefaultExpression,
  type RawRequestDefaultExpression,
  type RawServerDefault,
} from "fastify";
import { jsonSchemaTransform, validatorCompiler, type ZodTypeProvider } from "fastify-type-provider-zod";
import { closingOnFailure, openCloser } from "../base/closer.js";
import { Fault, Misuse } from "../base/errors.js";
import { RELEASE } from "../base/package.js";
import { isOutage } from "../store/sql.js";
import { requestGuards } from "./guards.js";
import { addressOf, type ListenOptions, listen } from "./listen.js";
import { errorReply, textReply } from "./shapes.js";

/** Fastify, with zod for route schemas. A route that throws `Misuse` answers 400, and one that throws `Fault` 409. */
export type Api = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

export type Routes = (api: Api) => void | Promise<void>;

export interface Page {
  /** Such as `http://127.0.0.1:4180`. */
  address: string;
  /** Drops every open connection. */
  close(): Promise<void>;
}

/** Nothing is fetched from outside. bull-board needs its inline styles. */
const CONTENT_POLICY = {
  defaultSrc: ["'self'"],
  styleSrc: ["'self'", "'unsafe-inline'"],
  imgSrc: ["'self'", "data:"],
  baseUri: ["'self'"],
  formAction: ["'self'"],
  frameAncestors: ["'self'"],
  objectSrc: ["'none'"],
};

/** The router would answer 404 to a long parameter. Its route's schema can say what the limit is. */
const SERVER = { forceCloseConnections: true, routerOptions: { maxParamLength: maxHeaderSize } };

/** Serves these routes behind the guards, and describes them at /openapi.json. */
export function openServer(options: ListenOptions, routes: readonly Routes[]): Promise<Page> {
  const closer = openCloser();
  const api = closer.adopt(fastify(SERVER).withTypeProvider<ZodTypeProvider>());
  return closingOnFailure(closer, async () => {
    api.setValidatorCompiler(validatorCompiler);
    // TypeScript has checked each reply against its schema, so that is not done again for every request.
    api.setSerializerCompiler(() => (reply) => JSON.stringify(reply));
    api.setErrorHandler((error: FastifyError, _, reply) =>
      reply.code(statusCodeOf(error)).send({ error: error.message }),
    );
    api.setNotFoundHandler(({ method, url }, reply) =>
      reply.code(404).send({ error: `there is no ${method} ${url}. The routes are listed at /openapi.json.` }),
    );

    await api.register(cookie);
    await api.register(helmet, {
      contentSecurityPolicy: { useDefaults: false, directives: CONTENT_POLICY },
      // These mean nothing over plain HTTP, and browsers complain of them.
      strictTransportSecurity: false,
      crossOriginOpenerPolicy: false,
      originAgentCluster: false,
    });
    for (const guard of requestGuards(options)) api.addHook("onRequest", guard);

    await api.register(swagger, {
      openapi: {
        openapi: "3.1.0",
        info: { title: "Firstlight", version: RELEASE },
        components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
        security: options.token ? [{ token: [] }] : [],
      },
      transform: ({ schema, ...route }) => {
        const response = {
          ...((schema?.response as object) ?? { 200: textReply }),
          "4XX": errorReply,
          "5XX": errorReply,
        };
        return jsonSchemaTransform({ ...route, schema: { ...schema, response } });
      },
    });
    api.get("/openapi.json", { schema: { hide: true } }, () => api.swagger());
    for (const add of routes) await api.register(async (scope) => add(scope.withTypeProvider<ZodTypeProvider>()));

    await api.ready();
    await listen(options, (port, host) => api.listen({ port, host }));
    return { address: addressOf(options, (api.server.address() as AddressInfo).port), close: closer.close };
  });
}

export function notFound(what: string): never {
  throw Object.assign(new Fault(`there is no ${what}.`), { statusCode: 404 });
}

function statusCodeOf(error: FastifyError): number {
  if (error.statusCode) return error.statusCode;
  if (error instanceof Fault) return error instanceof Misuse ? 400 : 409;
  return isOutage(error) ? 503 : 500;
}
