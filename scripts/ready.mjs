// Installs and builds whatever a clone lacks. It runs before either exists, so it is plain JavaScript.
import { execSync } from "node:child_process";
import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const STAMP = "dist/.built";

/** @type {(path: string) => number} */
const changedAt = (path) => (existsSync(path) ? statSync(path).mtimeMs : 0);

/** Standard output is kept for the results of whatever runs next. @type {(command: string) => unknown} */
const run = (command) => execSync(command, { stdio: ["ignore", 2, 2] });

const installing = process.argv.includes("--installed");
if (!installing && changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  run("npm ci --include=dev --ignore-scripts");
}

const sources = readdirSync("src", { recursive: true, encoding: "utf8" }).map((file) => join("src", file));
if (sources.some((file) => changedAt(file) > changedAt(STAMP))) {
  rmSync("dist", { recursive: true, force: true });
  run("npm run --silent build");
  writeFileSync(STAMP, "");
}
