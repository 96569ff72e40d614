import type { Hello } from "../../frames.js";
import type { Now } from "../../shapes.js";
import type { Route } from "../data/route.js";

/** What every view is given. */
export interface ViewProps {
  hello: Hello;
  now: Now;
  route: Route;
}
