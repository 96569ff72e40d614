// Installs and builds whatever a clone lacks. It runs before either exists, so it is plain JavaScript.
import { execSync } from "node:child_process";
import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const STAMP = "dist/.built";

/** @type {(path: string) => number} */
const changedAt = (path) => (existsSync(path) ? statSync(path).mtimeMs : 0);

/** Standard output is kept for the results of whatever runs next. @type {(command: string) => unknown} */
const run = (command) => execSync(command, { stdio: ["ignore", 2, 2] });

// npm also calls this after an install, and before `npx` or `npm pack` in a clone that has had none.
const outdated = changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json");
if (!existsSync("node_modules/typescript") || (outdated && !process.argv.includes("--installed"))) {
  run("npm ci --include=dev --ignore-scripts --no-audit --no-fund --global=false --dry-run=false");
}

const sources = readdirSync("src", { recursive: true, encoding: "utf8" }).map((file) => join("src", file));
if (sources.some((file) => changedAt(file) > changedAt(STAMP))) {
  rmSync("dist", { recursive: true, force: true });
  run("npm run --silent build");
  writeFileSync(STAMP, "");
}
