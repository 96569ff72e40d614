import * as fc from "fast-check";
import { expect, it } from "vitest";
import { memberText } from "../../src/serve/exact-json.js";

function depthOf(value: unknown): number {
  return typeof value === "object" && value !== null ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0;
}

it("finds the member that JSON.parse would, and its depth", () => {
  const body = fc.dictionary(fc.constantFrom("tick", "state", '"state":', "\\"), fc.jsonValue());
  fc.assert(
    fc.property(body, fc.constantFrom(0, 2), (sent, indent) => {
      const json = JSON.stringify(sent, null, indent);
      const found = memberText(json, "state");
      const { state } = JSON.parse(json);
      expect(found && [JSON.parse(found.text), found.depth]).toEqual(
        found || state !== undefined ? [state, depthOf(state)] : undefined,
      );
    }),
  );
});

it("takes the last of two, however its name is spelt", () => {
  expect(memberText('{"state": [[1]], "st\\u0061te" : 1.0 }', "state")).toEqual({ text: "1.0", depth: 0 });
});
