import type { FailureName } from "../failure.js";
import type { methods } from "./child/methods.js";

export type Method = keyof typeof methods;
export type Input<Name extends Method> = Parameters<(typeof methods)[Name]>[0];
export type Output<Name extends Method> = Awaited<ReturnType<(typeof methods)[Name]>>;

/** From the parent to the child. Inputs and outputs cross by structured clone. */
export type Request = { id: number; method: Method; input: unknown } | { cancel: number };

export type Reply =
  { id: number; output: unknown } | { id: number; error: { failure: FailureName; reason: string; fix: string } };
