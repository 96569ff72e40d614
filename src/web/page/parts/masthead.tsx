import type { ComponentChildren, VNode } from "preact";
import type { Hello } from "../../shapes.js";
import { link, VIEW_NAMES, type ViewName } from "../data/route.js";
import { sentence } from "../format.js";

interface Props {
  view: ViewName;
  hello: Hello | undefined;
  children: ComponentChildren;
}

export function Masthead({ view, hello, children }: Props): VNode {
  const labels = { village: hello?.game.noun.many ?? "cast", society: "society", ledger: "ledger", queue: "queue" };
  return (
    <header class="masthead">
      <h1>
        <img src="logo.svg" alt="" width="26" height="26" />
        Firstlight <span class="quiet game">{hello?.game.name}</span>
      </h1>
      <nav aria-label="Views">
        {VIEW_NAMES.map((name) => (
          <a key={name} href={link(name)} aria-current={name === view ? "page" : undefined}>
            {sentence(labels[name])}
          </a>
        ))}
      </nav>
      {children}
    </header>
  );
}
