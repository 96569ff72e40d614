import { expect } from "vitest";

const TAGS = `html head meta title style body h1 h2 section footer p span i pre details summary dl div dt dd
  table thead tbody tr th td svg g rect line text`.split(/\s+/);

/** It has figures, and no element or style that could run or fetch anything. */
export function expectSelfContained(document: string): void {
  const tags = new Set(document.match(/(?<=<)[a-z]\w*/gi));
  expect([...tags.difference(new Set(TAGS))]).toEqual([]);
  expect(tags).toContain("svg");
  expect(document).not.toMatch(/ (src|href)=|url\(|@import|NaN|Infinity|undefined/);
}
