import { availableParallelism } from "node:os";
import { join } from "node:path";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { cacheDirectory } from "./src/models/weights/cache.js";

/** These run on the embedded store in the `quick` project, and on TEST_BACK_ENDS in the `servers` project. */
const EVERY_BACK_END = ["test/{store,jobs,run}/**/*.test.ts", "test/web/board.test.ts"];

/** These run last, one at a time: a real model's threads stall whenever another test takes one of their cores. */
const ALONE = ["test/real/{builtin,day,models,stop}.test.ts"];

/** These start first, so that the short files fill in round them and no core is idle at the end. */
const LONGEST = /\/(package|docs|outages|page|verdict|kills|commands|faults|worker|api)\.test\.ts$/;

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (LONGEST.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

const common = {
  testTimeout: 120_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 60_000, interval: 50 } },
  setupFiles: ["test/support/seed.ts"],
  // A test's embedded store is gone before optimizing its WebAssembly would pay.
  execArgv: ["--liftoff-only"],
  // Most tests wait more than they work, so even two cores take four at a time.
  maxWorkers: Math.min(8, Math.max(4, availableParallelism() >> 1)),
};

const withServers = {
  ...common,
  globalSetup: ["test/support/blank-store.ts", "test/support/shared-servers.ts"],
  provide: { backEnds: (process.env.TEST_BACK_ENDS ?? "embedded,postgres,redis").split(",") },
};

export default defineConfig({
  test: {
    sequence: { sequencer: LongestFirst },
    projects: [
      {
        test: {
          ...common,
          name: "quick",
          include: ["test/**/*.test.ts"],
          exclude: ["test/real/**"],
          globalSetup: ["test/support/blank-store.ts"],
          provide: { backEnds: ["embedded"] },
        },
      },
      {
        test: {
          ...withServers,
          name: "servers",
          include: [...EVERY_BACK_END, "test/real/**/*.test.ts"],
          exclude: ["test/**/embedded*.test.ts", ...ALONE],
        },
      },
      {
        test: {
          ...withServers,
          name: "alone",
          include: ALONE,
          // A run takes the first model that is installed, so the tests' small one must stay out of the usual store.
          env: { OLLAMA_MODELS: join(cacheDirectory(process.env), "test-models") },
          maxWorkers: 1,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
