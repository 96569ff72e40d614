import { useEffect, useState } from "preact/hooks";
import type { Hello, Now } from "../../shapes.js";

export const VIEW_NAMES = ["village", "society", "ledger", "queue"] as const;

export type ViewName = (typeof VIEW_NAMES)[number];
export type Query = Record<string, string | number | undefined>;

/** All that is chosen on the page is in its address, as in `#/ledger/12?verdict=refused`, so every view has a link. */
export interface Route {
  view: ViewName;
  /** A villager or a row. */
  id: number | undefined;
  query: Record<string, string>;
}

/** What every view is given. */
export interface ViewProps {
  hello: Hello;
  now: Now;
  route: Route;
}

export function link(view: ViewName, id?: number, query: Query = {}): string {
  return `#/${view}${id === undefined ? "" : `/${id}`}${search(query)}`;
}

export function search(query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length > 0 ? `?${new URLSearchParams(given)}` : "";
}

export function useRoute(): Route {
  const [route, setRoute] = useState(readRoute);
  useEffect(() => {
    const follow = (): void => setRoute(readRoute());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}

function readRoute(): Route {
  const [, view, id, query] = location.hash.match(/^#\/(\w+)(?:\/(\d+))?(\?.*)?$/) ?? [];
  return {
    view: VIEW_NAMES.find((name) => name === view) ?? "village",
    id: id === undefined ? undefined : Number(id),
    query: Object.fromEntries(new URLSearchParams(query)),
  };
}
