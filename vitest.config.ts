import { availableParallelism } from "node:os";
import { join } from "node:path";
import { defineConfig } from "vitest/config";
import { cacheDirectory } from "./src/models/weights/cache.js";

const patient = {
  testTimeout: 120_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 60_000, interval: 50 } },
  setupFiles: ["test/support/seed.ts"],
};

/** These run on the embedded store in `npm test`, and on every back end in `npm run test:real`. */
const SHARED = ["test/{store,jobs,run}/**/*.test.ts", "test/web/board.test.ts"];
const OUTAGES = "test/real/outages.test.ts";

const onServers = {
  ...patient,
  globalSetup: ["test/support/blank-store.ts", "test/support/shared-servers.ts"],
  provide: { backEnds: (process.env.TEST_BACK_ENDS ?? "embedded,postgres,redis").split(",") },
};

/** Most of these tests wait more than they work, so even two cores take two at a time. */
const maxWorkers = Math.max(2, availableParallelism() >> 1);

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...patient,
          name: "quick",
          include: ["test/**/*.test.ts"],
          exclude: ["test/real/**"],
          globalSetup: ["test/support/blank-store.ts"],
          provide: { backEnds: ["embedded"] },
          maxWorkers,
        },
      },
      {
        test: {
          ...onServers,
          name: "servers",
          include: [...SHARED, OUTAGES],
          exclude: ["test/**/embedded*.test.ts"],
          // They share one Postgres, which has only so many connections.
          maxWorkers: 2,
          sequence: { groupOrder: 1 },
        },
      },
      // A real model or a browser wants the machine to itself.
      {
        test: {
          ...onServers,
          name: "real",
          include: ["test/real/**/*.test.ts"],
          exclude: [OUTAGES],
          // A run takes the first model that is installed, so the tests' small one must stay out of the usual store.
          env: { OLLAMA_MODELS: join(cacheDirectory(process.env), "test-models") },
          fileParallelism: false,
          sequence: { groupOrder: 2 },
        },
      },
    ],
  },
});
