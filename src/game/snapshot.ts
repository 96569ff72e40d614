import { Misuse } from "../base/errors.js";

/** Returns a game's snapshot, or throws with the path of a value that JSON would change. That would show only on resume. */
export function checkedSnapshot(snapshot: unknown): unknown {
  const path: (string | number)[] = [];
  const ancestors = new Set<unknown>();

  const visit = (value: unknown): void => {
    const flaw = ancestors.has(value) ? "a cycle" : flawOf(value);
    if (flaw) {
      const where = path.length > 0 ? ` at "${path.join(".")}"` : "";
      throw new Misuse(
        `the game: snapshot() holds ${flaw}${where}. Use plain objects, arrays, strings, finite numbers, booleans and null.`,
      );
    }
    if (typeof value !== "object" || value === null) return;
    ancestors.add(value);
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      const inner = (value as Record<string, unknown>)[key];
      // JSON leaves such a key out, and it reads as undefined again. In an array it would become null.
      if (inner === undefined && typeof key === "string") continue;
      path.push(key);
      visit(inner);
      path.pop();
    }
    ancestors.delete(value);
  };

  if (snapshot !== undefined) visit(snapshot);
  return snapshot;
}

function flawOf(value: unknown): string | undefined {
  if (value === null || typeof value === "string" || typeof value === "boolean") return undefined;
  if (value === undefined || typeof value === "number") return Number.isFinite(value) ? undefined : String(value);
  if (typeof value !== "object") return `a ${typeof value}`;
  const prototype = Object.getPrototypeOf(value);
  // Not compared with Object.prototype, since an object from another realm has that realm's.
  const plain = Array.isArray(value) || prototype === null || Object.getPrototypeOf(prototype) === null;
  return plain ? undefined : `a ${value.constructor.name}`;
}
