import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { Cell } from "../../src/game/verbs.js";
import { type VillageConfig, VillageError } from "../../src/sim/config.js";
import { survey } from "../../src/sim/ground.js";
import { growLandscape } from "../../src/sim/landscape.js";
import { openVillage } from "../../src/sim/village.js";
import { figure, HALLA, onHabit, SHIPPED } from "./fixtures.js";

function drawn(map: string | null, villagers = 1, home?: Cell): VillageConfig {
  const cast = SHIPPED.cast.map((member, index) => (index === 0 ? { ...member, home } : member));
  return { ...SHIPPED, map, villagers, cast };
}

describe("seeded ground", () => {
  it("is 40 by 28 for the shipped cast, with a rim, water and plants", () => {
    const { width, height, rows } = openVillage(SHIPPED).terrain();
    expect([width, height, rows[0]]).toEqual([40, 28, "#".repeat(40)]);
    expect(new Set(rows.join(""))).toEqual(new Set("#.~*H"));
  });

  it("has all its land in one piece and houses its cast, for any seed and size", () => {
    const whole = fc.property(fc.nat(), fc.integer({ min: 1, max: 40 }), (seed, villagers) => {
      const config = { ...SHIPPED, seed, villagers };
      return survey(growLandscape(config)).islands.length === 1 && openVillage(config).cast().length === villagers;
    });
    fc.assert(whole);
  });

  it("keeps its ponds off a home that the cast asks for", () => {
    for (let seed = 0; seed < 50; seed++) {
      expect(figure(openVillage({ ...drawn(null, 24, { x: 20, y: 14 }), seed }), HALLA).home).toEqual({ x: 20, y: 14 });
    }
  });
});

describe("a drawn map", () => {
  it("may have ragged rows, trailing spaces and blank lines at its ends", () => {
    expect(openVillage(drawn("\n \nH..*  \n.~\n...\n\n")).terrain()).toEqual({
      width: 4,
      height: 3,
      rows: ["H..*", ".~##", "...#"],
    });
  });

  it("hands out its homes in reading order, after those that the cast names, and seeds the rest", () => {
    const { bodies } = openVillage(drawn("..H.\nH..H", 4, { x: 0, y: 1 })).scene();
    const homes = bodies.map(({ home }) => `${home.x},${home.y}`);
    expect(homes.slice(0, 3)).toEqual(["0,1", "2,0", "3,1"]);
    expect(new Set(homes).size).toBe(4);
  });

  it("makes a village that runs, or says why not, whatever is drawn", () => {
    const row = fc.string({ unit: fc.constantFrom(..."......~~*#H"), maxLength: 9 });
    const runs = fc.property(fc.array(row, { maxLength: 7 }), (rows) => {
      try {
        const village = openVillage({ ...drawn(rows.join("\n"), 3), body: { ...SHIPPED.body, burn: 0.4 } });
        onHabit(village, 500);
        village.view(HALLA);
      } catch (error) {
        expect(error).toBeInstanceOf(VillageError);
      }
    });
    fc.assert(runs);
  });

  it.each<[string, VillageConfig]>([
    ['map.txt line 3, column 2: "x" is not a tile; use . for ground', drawn("\n....\n.x..")],
    ["map.txt is empty", drawn(" \n\n")],
    ["map.txt is 257 by 1 cells", drawn(".".repeat(257))],
    ["map.txt: the ground is too small, with room for 4 of 5 homes", drawn("H.\n..", 5)],
    ["map.txt: the ground is too small, with room for 0 of 1 homes", drawn("~~~")],
    ["map.txt: the H at 0,0 is cut off", drawn("H~....")],
    ["cast.json: Halla's home at 1,0 is open water", drawn(".~....", 1, { x: 1, y: 0 })],
    ["cast.json: Halla's home at 0,0 is cut off", drawn(".~....", 1, { x: 0, y: 0 })],
    ["cast.json: Halla's home at 90,0 is off the map, which ends at 39,27", drawn(null, 24, { x: 90, y: 0 })],
  ])("is refused: %s", (message, config) => {
    expect(() => openVillage(config)).toThrow(message);
  });
});
