import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { hint } from "../../src/cli/hint.js";

afterEach(() => vi.unstubAllEnvs());

describe("a hint", () => {
  it("uses npx in the clone", () => {
    vi.stubEnv("npm_command", "exec");
    expect(hint("report", { data: "my world" })).toBe("npx firstlight report --data 'my world'");
  });

  it("finds the world from the folder in which npm start was typed", () => {
    vi.stubEnv("npm_command", "start").stubEnv("INIT_CWD", join(process.cwd(), "docs"));
    expect(hint("report", {})).toBe("npx firstlight report --data ../.firstlight");
  });

  it("never sends npx to the registry from outside the clone", () => {
    vi.stubEnv("npm_command", "start").stubEnv("INIT_CWD", tmpdir());
    expect(hint("report", {})).toMatch(/^node /);
  });
});
