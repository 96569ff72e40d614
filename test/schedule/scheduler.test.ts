import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { crossBoundary, emptyPlannerState } from "../../src/schedule/boundary.js";
import { noteResult } from "../../src/schedule/scheduler.js";
import { standingsOf } from "../../src/schedule/standing.js";
import { mostOpen } from "../../src/schedule/waiting.js";
import { answered, law, openWorld, view, villageSettings } from "../support/lawful.js";

const settings = villageSettings();
const SILENT = { ...settings.talk, speech: false, reflection: false };

/** One worker that takes `ticks` over each request, and answers as `reply` says: with text, a refusal or a failure. */
function simulate({
  villagers = 3,
  ticks = 5,
  talk = SILENT,
  reply = () => '"wait"',
  world: overrides = {},
  happens = () => ({}),
}) {
  const cast = Array.from({ length: villagers }, (_, index) => ({ id: index + 1, name: `V${index + 1}`, persona: "" }));
  const world = openWorld({
    cast: () => cast,
    earshot: (self) => cast.map(({ id }) => id).filter((id) => id !== self),
    ...overrides,
  });
  const [state, asked, queue] = [emptyPlannerState(), [], []];
  const resultOf = (request) => {
    const said = request.asking ? reply(request.asking) : {};
    const calls = [{ busy_ms: 100 * ticks, message: said.failure }];
    const evidence = { people: cast, grounding: cast.map(({ id }) => id), shown: [1] };
    if (typeof said === "string") return { ...answered(request, said, evidence), calls };
    return { ...request, ending: said.failure ? "failed" : "done", row: said.refusal, calls };
  };
  let worked = 0;
  const step = () => {
    const done = queue.length > 0 && ++worked >= ticks ? queue.splice(0, 1) : [];
    if (done.length > 0) worked = 0;
    const capacity = { workers: 1, planTicks: ticks, tickMs: 100 };
    const input = { happened: happens(state.plans.tick + 1), results: done.map(resultOf), capacity };
    const { requests } = crossBoundary(state, world, { ...settings, talk }, input);
    queue.push(...requests);
    asked.push(
      ...requests.map(({ asking }) => ({
        kind: asking?.topic.kind ?? "embed",
        tick: state.plans.tick,
        self: asking?.self,
        ...asking?.topic,
      })),
    );
  };
  const run = (count, check = () => {}) => {
    for (let left = count; left > 0; left--) check(step());
  };
  const of = (kind) => asked.filter((request) => request.kind === kind);
  const states = (outage) => standingsOf(state, world, law, outage).map(({ words }) => words);
  return { run, of, queue, states, state };
}

describe("asking for plans", () => {
  it("starves nobody, and keeps one request open for a villager at most, however the answers go", () => {
    const reply = fc.constantFrom(
      '"wait"',
      '"go home, go pond, go home, go pond"',
      { refusal: { failed: "shape", reason: "" } },
      { failure: "busy" },
    );
    fc.assert(
      fc.property(
        fc.array(reply, { minLength: 1, maxLength: 12 }),
        fc.integer({ min: 1, max: 30 }),
        (replies, ticks) => {
          const sim = simulate({ villagers: replies.length, ticks, reply: ({ self }) => replies[self - 1] });
          sim.run(2000, () => {
            const selves = sim.queue.flatMap(({ asking }) => asking?.self ?? []);
            if (new Set(selves).size < selves.length) throw new Error("two open requests for one villager");
          });
          const longestWait = law.horizon + 2 * ticks * (replies.length + 2);
          const lately = sim.of("plan").filter(({ tick }) => tick > 2000 - longestWait);
          expect(new Set(lately.map(({ self }) => self)).size).toBe(replies.length);
        },
      ),
      { numRuns: 30 },
    );
  });

  it("asks each once a horizon while every plan is refused, and at once again when one is accepted", () => {
    let answer = { refusal: { failed: "shape", reason: "an empty answer" } };
    const sim = simulate({ villagers: 8, ticks: 1, reply: () => answer });
    sim.run(500);
    const [earlier, later] = sim
      .of("plan")
      .filter(({ self }) => self === 1)
      .slice(-2);
    expect(later.tick - earlier.tick).toBeGreaterThan(law.horizon);
    expect(later.tick - earlier.tick).toBeLessThan(law.horizon + 8);
    answer = '"wait"';
    sim.run(law.horizon + 5);
    expect(sim.state.scheduler.refusals).toBe(0);
  });

  it("asks just before a plan runs out, so that the next arrives as it does", () => {
    const sim = simulate({ villagers: 1, reply: () => '"go home, go pond"' });
    sim.run(200);
    const [, second, third] = sim.of("plan");
    expect(third.tick - second.tick).toBe(80);
  });

  it("gives a slow model one request at a time, and a quick one enough never to idle", () => {
    expect([undefined, 60, 2, 0.01].map((ticks) => mostOpen(1, ticks, 0, law))).toEqual([1, 1, 2, 12]);
    expect([0, 6, 7, 500].map((elapsed) => mostOpen(1, 10, elapsed, law))).toEqual([1, 1, 2, 2]);
    expect([0, 8].map((workers) => mostOpen(workers, 10, 0, law))).toEqual([0, 10]);
  });

  it("begins with a wave of embedding, and has one every 250 ticks", () => {
    const sim = simulate({});
    sim.run(600);
    expect(sim.of("embed").map(({ tick }) => tick)).toEqual([1, 251, 501]);
  });

  it("does not ask a villager who is feeding", () => {
    const sim = simulate({ world: { busy: (id) => (id === 2 ? "feeding" : undefined) } });
    sim.run(200);
    expect([...new Set(sim.of("plan").map(({ self }) => self))]).toEqual([1, 3]);
    expect(sim.states()[1]).toBe("feeding");
  });

  const verbs = law.verbs.map(({ name }) => name);
  it.each([
    ["every verb is withdrawn", { withdrawn: verbs }],
    ["a route leads to nothing that it may do", { withdrawn: verbs, routes: [{ to: 2, via: ["pond"] }] }],
    ["every place is too far", { withdrawn: verbs.slice(1), at: { x: 900, y: 900 } }],
  ])("does not ask a villager while %s, and asks once it has a choice", (_, changes) => {
    let own = { ...view, ...changes };
    const sim = simulate({ world: { view: (self) => (self === 1 ? own : view) } });
    const asked = () => [...new Set(sim.of("plan").map(({ self }) => self))];
    sim.run(100);
    expect(asked()).toEqual([2, 3]);
    own = view;
    sim.run(30);
    expect(asked()).toEqual([2, 3, 1]);
  });

  it("drops the open request of a villager who is interrupted, asks again at once, and adopts only the new answer", () => {
    const sim = simulate({
      villagers: 1,
      ticks: 30,
      reply: ({ tick }) => (tick < 40 ? '"go home, go pond"' : '"go pond"'),
      happens: (tick) => (tick === 40 ? { interrupted: [1] } : {}),
    });
    const states = new Set();
    sim.run(100, () => states.add(sim.states()[0]));
    expect(sim.of("plan").slice(0, 2)).toMatchObject([{ tick: 31 }, { tick: 40 }]);
    expect([...states].filter((words) => words.startsWith("on plan"))).toEqual(["on plan: step 1 of 1, go pond"]);
  });

  it("asks first whoever's retried answer came back stale", () => {
    const sim = simulate({ villagers: 12, ticks: 30 });
    sim.run(200);
    const asking = { topic: { kind: "plan" }, self: 12, tick: 1 };
    noteResult(sim.state.scheduler, { id: -1, asking, ending: "done", calls: [] }, 200, law);
    sim.run(31);
    expect(sim.of("plan").find(({ tick }) => tick > 200).self).toBe(12);
  });
});

describe("the next request for a plan", () => {
  const lastAfter = (changes) => {
    const sim = simulate({ villagers: 2, reply: ({ self }) => `"wait, watch V${3 - self}"`, ...changes });
    sim.run(100);
    const [first, second] = sim.of("plan").filter(({ self }) => self === 1);
    expect(first.last).toBeUndefined();
    return second.last;
  };

  it("has the last step that fell due", () => expect(lastAfter({})).toEqual({ sentence: "watches V2" }));

  it("has why that step was refused", () => {
    const reach = (_, { verb }) => (verb === "watch" ? "rock hides V2" : undefined);
    expect(lastAfter({ world: { reach } })).toEqual({ sentence: "watches V2", refused: "rock hides V2" });
  });

  it("has that the game said it failed", () => {
    const happens = (tick) => (tick === 20 ? { ended: [{ character: 1, how: "failed" }] } : {});
    expect(lastAfter({ happens })).toEqual({ sentence: "sits and rests", refused: expect.any(String) });
  });
});

it("each villager has one state that says why", () => {
  const replies = [
    '"go home, go pond, go home, go pond"',
    { refusal: { failed: "shape", reason: "an empty answer" } },
    { failure: "timed out" },
  ];
  const sim = simulate({ villagers: 6, ticks: 30, reply: ({ self }) => replies[self - 1] });
  sim.run(125);
  expect(sim.states()).toEqual([
    "on plan: step 2 of 4, go pond",
    "last answer refused (shape: an empty answer); 3rd in line",
    "last call failed (timed out); next try at tick 161",
    "being asked for a plan",
    "waiting: 1st in line",
    "waiting: 2nd in line",
  ]);
  expect(new Set(sim.states("the server is down").slice(1))).toEqual(new Set(["the server is down"]));
});

describe("speech and reflection", () => {
  const reply = ({ topic, self }) =>
    ({
      plan: `"say V${self === 1 ? 2 : 1}"`,
      line: '{"says":"Hello."}',
      reflection: '{"says":"So it goes."}',
    })[topic.kind];
  const happens = (tick) => ({
    memories: [
      { character: 1 + (tick % 24), kind: "saw", text: "a thing", weight: 10, about: [1 + ((tick + 1) % 24)] },
    ],
  });
  const busyVillage = (talk) => {
    const sim = simulate({ villagers: 24, talk: { ...settings.talk, ...talk }, reply, happens });
    sim.run(5000);
    return { ...sim, share: (kind) => (5 * sim.of(kind).length) / 5000 };
  };

  it("share a tenth of the worker's time evenly, however much is wanted", () => {
    const { share } = busyVillage({});
    expect(share("line")).toBeCloseTo(0.05, 2);
    expect(share("reflection")).toBeCloseTo(0.05, 2);
    expect(share("line") + share("reflection")).toBeLessThan(0.11);
  });

  it("also take the time that no plan wants", () => {
    const repaidIn100Ticks = (villagers) => {
      const sim = simulate({ villagers, talk: settings.talk, reply: () => '"go home, go pond, go home, go pond"' });
      sim.state.scheduler.talk.credit.line = -9000;
      sim.run(100);
      return sim.state.scheduler.talk.credit.line + 9000;
    };
    expect(repaidIn100Ticks(24)).toBe(500);
    expect(repaidIn100Ticks(1)).toBeGreaterThan(4000);
  });

  it("can each be turned off, which leaves the other the whole share", () => {
    const [mute, thoughtless] = [busyVillage({ speech: false }), busyVillage({ reflection: false })];
    expect([mute.share("line"), thoughtless.share("reflection")]).toEqual([0, 0]);
    expect(mute.share("reflection")).toBeCloseTo(0.1, 2);
  });

  it("reflect on nothing that has not been through a wave", () => {
    const { of } = busyVillage({});
    expect(of("reflection")[0].tick).toBeGreaterThan(of("embed")[1].tick);
  });

  it("reflect on whoever was last remembered, and not at all if no memory is about anybody else", () => {
    const reflections = (about) => {
      const memories = [{ character: 1, kind: "saw", text: "a thing", weight: 10, about }];
      const sim = simulate({ talk: { ...settings.talk, speech: false }, reply, happens: () => ({ memories }) });
      sim.run(600);
      return [...new Set(sim.of("reflection").map(({ self, of }) => `${self} of ${of}`))];
    };
    expect([reflections([1, 3]), reflections([1])]).toEqual([["1 of 3"], []]);
  });

  it("let the hearer answer, up to the cap on turns", () => {
    expect(
      new Set(
        busyVillage({ turns: 2 })
          .of("line")
          .map(({ turn }) => turn),
      ),
    ).toEqual(new Set([1, 2]));
  });
});
