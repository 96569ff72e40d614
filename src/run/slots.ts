import { z } from "zod";
import { Misuse } from "../base/errors.js";
import { checked, suggestion } from "../base/validate.js";
import { line } from "../game/schemas.js";
import type { Sql } from "../store/sql.js";
import {
  deleteSlot,
  listSlots,
  readSlot,
  type Slot,
  type SlotState,
  type StoredSlot,
  writeSlot,
} from "../store/tables/slot.js";

export const MOST_SLOTS = 1000;

/** A name is only ever a key in the store. HTTP clients drop "." and ".." from a URL, so neither API takes them. */
export const slotName = line(100).regex(/^(?!\.\.?$)/, 'expected a name other than "." and ".."');

/** The mistake of naming a slot that is not there. */
export class NoSuchSlot extends Misuse {}

export function checkedSlotName(name: unknown): string {
  return checked(z.object({ name: slotName }), { name }, "the slot").name;
}

export async function fillSlot(sql: Sql, name: string, saved: SlotState): Promise<Slot> {
  const slot = await writeSlot(sql, name, saved, MOST_SLOTS);
  if (slot) return slot;
  throw new Misuse(`this world has ${MOST_SLOTS} slots, which is the limit. Delete one, or save over one.`);
}

export async function findSlot(sql: Sql, name: string): Promise<StoredSlot> {
  return (await readSlot(sql, checkedSlotName(name))) ?? refuseMissing(sql, name);
}

export async function removeSlot(sql: Sql, name: string): Promise<void> {
  if (!(await deleteSlot(sql, checkedSlotName(name)))) await refuseMissing(sql, name);
}

async function refuseMissing(sql: Sql, name: string): Promise<never> {
  const names = (await listSlots(sql)).map((slot) => slot.name);
  throw new NoSuchSlot(`there is no slot "${name}".${suggestion(name, names)}`);
}
