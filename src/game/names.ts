// Two characters may share a name. Wherever that could mislead, each gets its id after it, as in "Guard #7". No name may
// hold a "#", so such a label is never somebody else's name.
import type { BodyId } from "./verbs.js";

interface Named {
  id: BodyId;
  name: string;
}

export function numbered({ id, name }: Named): string {
  return `${name} #${id}`;
}

export function withoutNumber(label: string): string {
  return label.replace(/ #\d+$/, "");
}

/** The cast, with every namesake numbered. */
export function toldApart<One extends Named>(cast: readonly One[]): readonly One[] {
  return withNumbers(cast, namesakesIn(cast));
}

/** The cast as `self` tells it apart, with only these `others` on its mind. It needs no number for itself. */
export function toldApartBy<One extends Named>(
  self: BodyId,
  others: readonly BodyId[],
  cast: readonly One[],
): readonly One[] {
  const onMind = new Set([self, ...others]);
  const namesakes = namesakesIn(cast.filter(({ id }) => onMind.has(id)));
  namesakes.delete(self);
  return withNumbers(cast, namesakes);
}

/** The ids of those whose name somebody else has too. */
export function namesakesIn(cast: readonly Named[]): Set<BodyId> {
  const bearers = new Map<string, number>();
  for (const { name } of cast) bearers.set(name, (bearers.get(name) ?? 0) + 1);
  return new Set(cast.filter(({ name }) => bearers.get(name) !== 1).map(({ id }) => id));
}

/** The ledger keeps a character under one name for good, so a list gives that too where it is not the present one. */
export function withLedgerName(name: string, ledgerName: string): string {
  return name === ledgerName ? name : `${name} (${ledgerName} in the ledger)`;
}

function withNumbers<One extends Named>(cast: readonly One[], ids: ReadonlySet<BodyId>): readonly One[] {
  return ids.size === 0 ? cast : cast.map((one) => (ids.has(one.id) ? { ...one, name: numbered(one) } : one));
}
