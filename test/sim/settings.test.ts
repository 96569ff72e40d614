import { describe, expect, it } from "vitest";
import { castFile, importanceFile, villageFile } from "../../src/sim/settings.js";
import { SHIPPED, shippedFile } from "./fixtures.js";

describe("the village's settings", () => {
  it("pass as shipped", () => {
    expect(villageFile.parse(shippedFile("village"))).toEqual(shippedFile("village"));
    expect(castFile.parse(shippedFile("cast")).cast).toHaveLength(24);
    expect(importanceFile.parse(shippedFile("importance"))).toEqual(SHIPPED.importance);
  });

  it("take namesakes and brackets, and refuse the sign that tells namesakes apart", () => {
    const cast = ["Tom", "Tom", "Tom (the elder)", "Tom #2"].map((name) => ({ name, persona: "Shy." }));
    expect(castFile.safeParse({ cast }).error?.issues).toMatchObject([{ path: ["cast", 3, "name"] }]);
  });

  it.each([
    ["villagers", { villagers: 1001 }],
    ["habit.fedAt", { habit: { ...SHIPPED.habit, fedAt: 0.2 } }],
    ["body.mouthful", { body: { ...SHIPPED.body, burn: 0.5 } }],
  ])("refuse a value of %s that makes no village", (path, change) => {
    const { error } = villageFile.safeParse({ ...shippedFile("village"), ...change });
    expect(error?.issues.map((issue) => issue.path.join("."))).toEqual([path]);
  });
});
