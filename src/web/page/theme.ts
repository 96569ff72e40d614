// CSS does not reach what a canvas draws, so drawing code reads the theme's colours from here.

/** A colour of theme.css, by name. */
export function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** Calls `redraw` once, and again whenever the element's size or the colour scheme changes. Returns a function that stops it. */
export function onResizeOrTheme(element: Element, redraw: () => void): () => void {
  const scheme = matchMedia("(prefers-color-scheme: dark)");
  const size = new ResizeObserver(redraw);
  size.observe(element);
  scheme.addEventListener("change", redraw);
  return () => {
    size.disconnect();
    scheme.removeEventListener("change", redraw);
  };
}
