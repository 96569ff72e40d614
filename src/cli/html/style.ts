import { html, type Markup } from "./markup.js";

/** The colours are the page's. */
export const STYLE: Markup = html`<style>
:root {
  color-scheme: light dark;
  --paper: light-dark(#f6f4ef, #12121a);
  --card: light-dark(#fffefc, #1b1b26);
  --well: light-dark(#f3f0e9, #242432);
  --line: light-dark(#e6e1d6, #2e2e3e);
  --ink: light-dark(#24222e, #ecebf3);
  --quiet: light-dark(#6b6876, #9c9aae);
  --amber: #f09a14;
  --blue: #6e6ce6;
  --green: #2f9668;
  --red: #d9386a;
  --grey: #a09cab;
}
body { max-width: 820px; margin: auto; padding: 8px 16px 32px; background: var(--paper); color: var(--ink);
  font: 14px / 1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums; overflow-wrap: anywhere; }
h1 { font-size: 22px; }
h2 { margin: 0 0 8px; font-size: 16px; }
section { margin: 12px 0; padding: 16px 20px; overflow-x: auto; border: 1px solid var(--line); border-radius: 12px; background: var(--card); }
p, table, dl, svg, details { margin: 10px 0; }
footer, dt, th, summary, .legend { color: var(--quiet); }
summary { cursor: pointer; }
pre { padding: 12px; border-radius: 8px; background: var(--well); font-size: 12px; white-space: pre-wrap; }
table { border-collapse: collapse; font-size: 13px; overflow-wrap: break-word; }
th { font-weight: 500; }
th, td { padding: 3px 18px 3px 0; vertical-align: baseline; }
td { border-top: 1px solid var(--line); }
.text { text-align: left; white-space: pre-wrap; }
.number { text-align: right; }
dd { margin: 0; }
.list div { display: grid; grid-template-columns: 160px 1fr; }
.tiles { display: flex; flex-wrap: wrap; gap: 8px 32px; }
.tiles dd { font-size: 20px; font-weight: 600; }
.verdict { padding-left: 12px; border-left: 4px solid var(--grey); font-size: 16px; font-weight: 600; }
.verdict[data-keeps-up="true"] { border-color: var(--green); }
.verdict[data-keeps-up="false"] { border-color: var(--red); }
.legend { display: flex; flex-wrap: wrap; gap: 2px 16px; font-size: 12px; }
.legend i { display: inline-block; width: 9px; height: 9px; margin-right: 6px; border-radius: 50%; }
svg { display: block; max-width: 100%; height: auto; font-size: 12px; }
text { fill: var(--ink); dominant-baseline: central; }
.axis text { fill: var(--quiet); }
.axis line { stroke: var(--line); }
.well { fill: var(--well); }
.limit { stroke: var(--quiet); stroke-dasharray: 4 3; }
@media print { section { break-inside: avoid; } .legend i { print-color-adjust: exact; } }
</style>`;
