// The import rules of ARCHITECTURE.md, as an allow-list: an import that no entry allows fails `npm run lint`.

/** These have no socket, file, clock or unseeded randomness. biome.json denies them the globals that would give one. */
const PURE = ["game", "law", "mind", "schedule", "measure", "sim"];
const PURE_PACKAGES = ["ajv", "mustache", "zod"];
const PURE_BASE = "^src/base/(errors|validate)\\.ts$";

const PLANNER = PURE.filter((folder) => folder !== "sim");
const RUN = [...PLANNER, "models", "store", "jobs"];
const ENGINE = [...RUN, "run", "recording", "config"];

/** For each folder of src/, the others that it may import. A type counts as much as a value. */
const MAY_IMPORT = {
  base: [],
  game: [],
  law: ["game"],
  mind: ["game", "law"],
  schedule: ["game", "law"],
  measure: [],
  sim: ["game"],
  models: [],
  store: PLANNER,
  jobs: [...PLANNER, "models", "store"],
  run: RUN,
  recording: [...RUN, "run"],
  config: [...RUN, "run", "recording"],
  web: [...ENGINE, "library"],
  "web/page/map": ["sim"],
  library: [...ENGINE, "web"],
  serve: [...ENGINE, "web", "library"],
  bench: [...ENGINE, "web", "library", "serve", "sim"],
  cli: [...ENGINE, "web", "library", "serve", "sim", "bench"],
};

/** @type {(folders: string[]) => string} */
const inFolders = (folders) => `^src/(${folders.join("|")})/`;
const PUBLIC_API = "^src/index\\.ts$";

/** @type {import("dependency-cruiser").IConfiguration} */
export default {
  allowedSeverity: "error",
  allowed: [
    ...Object.entries(MAY_IMPORT).map(([folder, others]) => ({
      from: { path: inFolders([folder]) },
      to: { path: inFolders([folder, ...others]) },
    })),
    { from: { path: inFolders(["serve", "bench", "cli"]) }, to: { path: PUBLIC_API } },
    { from: { path: PUBLIC_API }, to: { path: "^src/", pathNot: inFolders(["sim", "bench", "cli"]) } },
    { from: { pathNot: inFolders(PURE) }, to: { path: inFolders(["base"]) } },
    { from: { path: inFolders(PURE) }, to: { path: PURE_BASE } },
    { from: { pathNot: inFolders(PURE) }, to: { pathNot: "^src/" } },
    { from: { path: inFolders(PURE) }, to: { path: `node_modules/(${PURE_PACKAGES.join("|")})/` } },
  ],
  forbidden: [
    { name: "no-cycle", severity: "error", from: {}, to: { circular: true } },
    { name: "no-unresolved-import", severity: "error", from: {}, to: { couldNotResolve: true } },
    {
      name: "bullmq-only-in-jobs",
      severity: "error",
      from: { pathNot: inFolders(["jobs"]) },
      to: { path: "node_modules/bullmq/" },
    },
  ],
  options: {
    // TypeScript 7 has no compiler API.
    parser: "swc",
    doNotFollow: { path: "node_modules" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
