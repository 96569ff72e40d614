import { describe, expect, it } from "vitest";
import type { CastMember } from "../../src/sim/config.js";
import { villageOf } from "../../src/sim/game.js";
import { openVillage, type Village } from "../../src/sim/village.js";
import { figure, onHabit, SHIPPED } from "./fixtures.js";

const entries = (names: string): CastMember[] => names.split(" ").map((name) => ({ name, persona: `${name} is shy.` }));
const configOf = (names: string, villagers = entries(names).length) => ({
  ...SHIPPED,
  map: "H.H.*\n.....\nH.H.*",
  cast: entries(names),
  villagers,
});

function edit(village: Village, cast: CastMember[]): string | undefined {
  const found = village.editFor(cast);
  if (found) village.edit(found.change);
  return found?.summary;
}

const namesIn = (village: Village): string =>
  village
    .cast()
    .map(({ name }) => name)
    .join(" ");

describe("a village whose cast.json is edited", () => {
  it.each<[string, string[], string]>([
    ["adds at the end", ["Ann Bo Cy Di"], "Ann Bo Cy Di"],
    ["adds in the middle, and moves nobody", ["Di Ann Ed Bo Cy"], "Ann Bo Cy Di Ed"],
    ["renames whoever stood there", ["Ann Bob Cy Di"], "Ann Bob Cy Di"],
    ["renames everybody", ["Di Ed Fay"], "Di Ed Fay"],
    ["renames by the order that it last saw", ["Cy Di Ann Bo", "Cy Dee Ann Bob"], "Ann Bob Cy Dee"],
    ["takes a namesake", ["Ann Bo Cy Ann"], "Ann Bo Cy Ann"],
    ["gives a name that was used before to a newcomer", ["Nan Bo Cy", "Nan Bo Cy Ann"], "Nan Bo Cy Ann"],
  ])("%s", (_what, files, after) => {
    const village = openVillage(configOf("Ann Bo Cy"));
    for (const file of files) edit(village, entries(file));
    expect(namesIn(village)).toBe(after);
    expect(village.editFor(entries(files.at(-1) ?? ""))).toBeUndefined();
  });

  it("goes on without those that its founding left out, and keeps those that were seeded", () => {
    const [cut, padded] = [openVillage(configOf("Ann Bo Cy", 2)), openVillage(configOf("Ann", 2))];
    const seeded = padded.cast()[1]?.name;
    expect([cut.editFor(entries("Ann Bo Cy")), padded.editFor(entries("Ann"))]).toEqual([undefined, undefined]);
    edit(cut, entries("Ann Bo Cy Di"));
    edit(padded, entries("Ann Di"));
    expect([namesIn(cut), namesIn(padded)]).toEqual(["Ann Bo Di", `Ann ${seeded} Di`]);
  });

  it("says what has changed, and lets a goal be set and cleared", () => {
    const village = openVillage(configOf("Ann Bo"));
    const cast = [
      { name: "Ann", persona: "Bold." },
      { name: "Bo", persona: "Bo is shy.", goal: "feed Ann" },
    ];
    expect(edit(village, cast)).toBe("cast.json has changed: Ann has a new persona, Bo has a new goal");
    expect(village.cast()).toMatchObject(cast);
    expect(edit(village, entries("Ann Bo"))).toContain("Bo has no goal");
    expect(village.cast()[1]?.goal).toBeUndefined();
  });

  it("houses newcomers on the map's free H and then anywhere, and resumes as if it had never stopped", () => {
    const config = configOf("Ann Bo Cy");
    const village = openVillage(config);
    onHabit(village, 50);
    edit(village, entries("Ann Bo Cy Di Ed"));
    const homes = village.cast().map(({ id }) => figure(village, id).home);
    expect(homes[3]).toEqual({ x: 2, y: 2 });
    expect(new Set(homes.map((home) => JSON.stringify(home))).size).toBe(5);

    const resumed = openVillage(config, village.snapshot());
    const lived = onHabit(village, 300);
    expect(lived.flatMap(({ memories = [] }) => memories).some(({ about }) => about?.includes(5))).toBe(true);
    expect(onHabit(resumed, 300)).toEqual(lived);
  });

  it.each<[CastMember[], string]>([
    [entries("Ann Cy"), "Bo is missing, and nobody can leave"],
    [entries("Ann Cy Di"), "Bo is missing"],
    [[...entries("Ann Bo"), { name: "Cy", persona: "Shy.", home: { x: 1, y: 1 } }], "Cy lives at 0,2"],
    [[...entries("Ann Bo Cy"), { name: "Di", persona: "Shy.", home: { x: 9, y: 9 } }], "Di's home at 9,9 is off"],
  ])("refuses what it cannot do (%#)", (cast, message) => {
    expect(() => openVillage(configOf("Ann Bo Cy")).editFor(cast)).toThrow(message);
  });

  it("keeps its founding when its size grows with the list, and shows any other change of size", () => {
    const founded = villageOf(configOf("Ann Bo"), [], {}).replays.foundedOn(undefined);
    const now = (size: number): unknown => villageOf(configOf("Ann Bo Cy", size), [], {}).replays.foundedOn(founded);
    expect([now(2), now(3)]).toEqual([founded, founded]);
    expect(now(4)).toMatchObject({ village: { villagers: 4 } });
  });
});
