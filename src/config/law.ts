import { z } from "zod";
import { Misuse } from "../fault.js";
import type { Rule } from "../law/rules.js";
import type { VerbTable } from "../law/verbs.js";
import { choices } from "./explain.js";

export const rule = z
  .strictObject({
    name: z.string().min(1).max(200).describe("Quoted in the reason of each refusal."),
    verb: z.string().optional().describe("The rule binds only this verb. Without it, every verb."),
    not_self: z.boolean().optional().describe("A step may not name the character whose plan it is."),
    arg: z.string().optional().describe("The number argument that above and at_most bound."),
    above: z.number().optional().describe("The argument must be greater than this."),
    at_most: z.number().optional().describe("The argument may not be greater than this."),
    times: z.int().min(0).optional().describe("How many such steps one plan may hold."),
  })
  .refine(
    (one) => (one.arg === undefined) === ((one.above ?? one.at_most) === undefined),
    "expected arg together with above or at_most",
  )
  .refine(
    (one) => (one.not_self ?? one.arg ?? one.times) !== undefined,
    "expected one of not_self, arg or times",
  ) satisfies z.ZodType<Rule>;

export const lawFile = z.strictObject({
  rules: z.array(rule).max(200).describe("A step that breaks one is refused by law."),
});

/** A rule about a verb or an argument that does not exist would never refuse anything. */
export function checkRules(rules: readonly Rule[], verbs: VerbTable, source: string): void {
  for (const [index, { verb, arg }] of rules.entries()) {
    const names = verbs.map(({ name }) => name);
    if (verb !== undefined && !names.includes(verb)) {
      throw new Misuse(`${source}: rules[${index}].verb: there is no verb "${verb}".${choices(verb, names)}`);
    }
    const numbers = verbs
      .filter(({ name }) => name === (verb ?? name))
      .flatMap(({ args }) => Object.keys(args).filter((name) => args[name]?.type === "number"));
    if (arg !== undefined && !numbers.includes(arg)) {
      throw new Misuse(`${source}: rules[${index}].arg: there is no number argument "${arg}".${choices(arg, numbers)}`);
    }
  }
}
