import type { ComponentChildren, VNode } from "preact";
import { link, VIEW_NAMES, type ViewName } from "../data/route.js";
import { sentence } from "../format.js";

export function Masthead({ view, children }: { view: ViewName; children: ComponentChildren }): VNode {
  return (
    <header class="masthead">
      <h1>
        <img src="logo.svg" alt="" width="26" height="26" />
        Firstlight
      </h1>
      <nav aria-label="Views">
        {VIEW_NAMES.map((name) => (
          <a key={name} href={link(name)} aria-current={name === view ? "page" : undefined}>
            {sentence(name)}
          </a>
        ))}
      </nav>
      {children}
    </header>
  );
}
