import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { closingAfter } from "../../src/base/closer.js";
import { shipped } from "../../src/base/package.js";
import { openBroker } from "../../src/jobs/queue.js";
import { openStore } from "../../src/store/store.js";

declare module "vitest" {
  interface ProvidedContext {
    /** A migrated embedded store with no world in it. Copy it to a test's `--data`: making one takes seconds. */
    blankStore: string;
  }
}

/** It is kept between runs, under the hash of all that it is made from. */
export default async function setup(project: TestProject): Promise<void> {
  const sources = ["package-lock.json", ...readdirSync(shipped("migrations")).map((file) => join("migrations", file))];
  const hash = createHash("sha256");
  for (const source of sources) hash.update(readFileSync(shipped(source)));
  const data = shipped(`node_modules/.cache/blank-store-${hash.digest("hex").slice(0, 12)}`);
  if (!existsSync(data)) {
    const draft = `${data}.new`;
    rmSync(draft, { recursive: true, force: true });
    await closingAfter(async (closer) => {
      const store = closer.adopt(await openStore({ data: draft }, "run"));
      closer.adopt(await openBroker(store, undefined, console));
    });
    renameSync(draft, data);
  }
  project.provide("blankStore", data);
}
