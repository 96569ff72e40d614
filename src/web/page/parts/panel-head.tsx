import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";

/** The head of a panel that opens beside a view. It takes the focus, and Escape closes it. */
export function PanelHead({ title, close }: { title: string; close: string }): VNode {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current?.focus(), []);
  useEffect(() => {
    const onKey = ({ key }: KeyboardEvent): unknown => key === "Escape" && location.assign(close);
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [close]);
  return (
    <header>
      <h2 ref={heading} tabIndex={-1} class="name">
        {title}
      </h2>
      <a class="button small" href={close}>
        Close
      </a>
    </header>
  );
}

/** When the panel of `id` closes, gives the focus back to the link that opens it, which has `data-opens={id}`. */
export function useFocusOnClose(id: number | undefined): void {
  const previous = useRef(id);
  useEffect(() => {
    if (id === undefined) document.querySelector<HTMLElement>(`[data-opens="${previous.current}"]`)?.focus();
    previous.current = id;
  }, [id]);
}
