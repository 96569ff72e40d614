import { defineConfig } from "vitest/config";

const patient = {
  testTimeout: 120_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 60_000, interval: 50 } },
  setupFiles: ["test/support/seed.ts"],
};

/** These run on the embedded store in `npm test`, and on every back end in `npm run test:real`. */
const SHARED = ["store", "jobs", "run"].map((suite) => `test/${suite}/**/*.test.ts`);
const EMBEDDED_ONLY = "test/**/embedded*.test.ts";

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
        },
      },
      {
        test: {
          ...patient,
          name: "real",
          include: [...SHARED, "test/web/board.test.ts", "test/real/**/*.test.ts"],
          exclude: [EMBEDDED_ONLY],
          globalSetup: ["test/support/blank-store.ts", "test/support/shared-servers.ts"],
          provide: { backEnds: (process.env.TEST_BACK_ENDS ?? "embedded,postgres,redis").split(",") },
          fileParallelism: false,
        },
      },
    ],
  },
});
