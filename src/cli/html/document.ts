// One HTML file that holds all that it needs, and the pieces that every such file is made of.
import { accessSync, constants, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Misuse, messageOf } from "../../base/errors.js";
import { RELEASE } from "../../base/package.js";
import { type Entry, numericColumns, type Table } from "../print.js";
import { type Content, html, type Markup } from "./markup.js";
import { STYLE } from "./style.js";

/** Refuses a path that cannot be written, which is better found before a long study than after it. */
export function checkWritable(file: string | undefined): void {
  if (file === undefined) return;
  try {
    const existing = statSync(file, { throwIfNoEntry: false });
    if (file === "" || existing?.isDirectory()) throw new Error("give the name of a file, and not of a folder");
    accessSync(existing ? file : dirname(file), constants.W_OK);
  } catch (error) {
    throw new Misuse(`--html cannot write "${file}": ${messageOf(error)}.`);
  }
}

export function writeDocument(file: string, title: string, body: Content): void {
  const whole = html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="content-security-policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
${STYLE}
</head>
<body>
<h1>${title}</h1>
${body}
<footer>Written by Firstlight ${RELEASE} at ${new Date().toISOString().slice(0, 16).replace("T", " ")} UTC.</footer>
</body>
</html>
`;
  writeFileSync(file, String(whole));
}

export function section(title: string, ...body: Content[]): Markup {
  return html`<section><h2>${title}</h2>${body}</section>\n`;
}

export function folded(title: string, ...body: Content[]): Markup {
  return html`<details><summary>${title}</summary>${body}</details>\n`;
}

export function paragraphs(...texts: (string | false | null | undefined)[]): Content {
  return texts.map((text) => text && html`<p>${text}</p>\n`);
}

/** Gives nothing if there are no rows. */
export function tableOf([heads, rows]: Table): Content {
  const numeric = numericColumns(heads, rows);
  const side = (column: number): string => (numeric[column] ? "number" : "text");
  const line = (row: readonly Entry[]): Markup =>
    html`<tr>${row.map((entry, at) => html`<td class="${side(at)}">${entry ?? "-"}</td>`)}</tr>\n`;
  const top = heads.map((head, at) => html`<th class="${side(at)}">${head}</th>`);
  return rows.length > 0 && html`<table><thead><tr>${top}</tr></thead><tbody>${rows.map(line)}</tbody></table>\n`;
}

/** Names and their values. One with no value is left out. */
export function facts(named: Record<string, Entry>, look: "list" | "tiles" = "list"): Markup {
  const known = Object.entries(named).filter(([, value]) => value !== null && value !== undefined);
  return html`<dl class="${look}">${known.map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>\n`;
}

export function jsonOf(value: unknown): Markup {
  const lines = JSON.stringify(value, null, 2).split("\n");
  return html`<pre>${lines.map((line) => html`${line}\n`)}</pre>`;
}
