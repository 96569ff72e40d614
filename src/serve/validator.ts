import type { FastifySchemaCompiler } from "fastify";
import type { z } from "zod";
import { checked } from "../base/validate.js";

/** Words a mistake in a call as the TypeScript API does, with `source` in front. */
export function validatorFor(source: string): FastifySchemaCompiler<z.ZodType> {
  return ({ schema }) =>
    (sent) => {
      try {
        return { value: checked(schema, sent, source) };
      } catch (error) {
        return { error: error as Error };
      }
    };
}
