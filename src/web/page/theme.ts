// A canvas cannot use the style sheet by itself.

/** A colour of theme.css, by name. */
export function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** Calls `redraw` once, and again whenever the element's size or the colour scheme changes. Gives the way to stop. */
export function onRestyle(element: Element, redraw: () => void): () => void {
  const scheme = matchMedia("(prefers-color-scheme: dark)");
  const size = new ResizeObserver(redraw);
  size.observe(element);
  scheme.addEventListener("change", redraw);
  return () => {
    size.disconnect();
    scheme.removeEventListener("change", redraw);
  };
}
