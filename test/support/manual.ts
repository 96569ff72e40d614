/** The README and the pages under docs/, as their tests read them. */
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { shipped } from "../../src/base/package.js";

export const PAGES = ["README.md", "ARCHITECTURE.md", ...readdirSync(shipped("docs")).map((file) => `docs/${file}`)]
  .filter((page) => page.endsWith(".md"))
  .filter((page) => existsSync(shipped(page)));

const FENCE = /^```(\w*)(?: title="(.+)")?\n([\s\S]*?)^```$/gm;

export interface Sample {
  page: string;
  language: string;
  /** The file that it stands for, as in ```json title="cast.json". */
  title: string | undefined;
  code: string;
}

export const SAMPLES: Sample[] = PAGES.flatMap((page) =>
  [...textOf(page).matchAll(FENCE)].map(([, language = "", title, code = ""]) => ({ page, language, title, code })),
);

export interface Typed {
  page: string;
  line: string;
  /** What stands before the command: variables, or something piped in. */
  before: string;
  args: string[];
}

/** Every line of a sh fence that starts Firstlight. */
export const COMMANDS: Typed[] = SAMPLES.filter(({ language }) => language === "sh").flatMap(({ page, code }) =>
  code
    .replaceAll("\\\n", " ")
    .split("\n")
    .flatMap((line) => {
      const found = /^([^#]*?)(npx firstlight|npm start(?: -s)?(?: --(?= ))?)((?:"[^"]*"|'[^']*'|[^|>#&;])*)/.exec(
        line,
      );
      if (!found) return [];
      const [, before = "", program = "", rest = ""] = found;
      const words = execFileSync("sh", ["-c", `printf '%s\\n' ${rest}`], { encoding: "utf8" });
      const args = [...(program.startsWith("npm") ? ["run"] : []), ...words.split("\n").filter(Boolean)];
      return { page, line, before, args };
    }),
);

export function textOf(page: string): string {
  return readFileSync(shipped(page), "utf8");
}

export function proseOf(page: string): string {
  return textOf(page).replace(FENCE, "");
}
