import { defineConfig } from "vitest/config";

const patient = { testTimeout: 120_000, hookTimeout: 120_000, setupFiles: ["test/support/seed.ts"] };

export default defineConfig({
  test: {
    projects: [
      { test: { ...patient, name: "quick", include: ["test/**/*.test.ts"], exclude: ["test/real/**"] } },
      { test: { ...patient, name: "real", include: ["test/real/**/*.test.ts"], fileParallelism: false } },
    ],
  },
});
