// Keys that release 0.1.0 had. A file that still has one gets its upgrade step, which CHANGELOG.md gives too.
import { Misuse } from "../base/errors.js";
import type { JsonObject } from "./files.js";

const UNNEEDED = "The model now chooses between sentences made from each verb's `does`, and needs none.";

/** For each profile, with the default's keys filled in. */
export function refuseRemovedProfileKeys(profiles: JsonObject, source: string): void {
  for (const [name, profile] of Object.entries(profiles)) {
    const { form, examples, narrow, raw, fold } = Object(profile);
    const at = `${source}: ${name}`;
    if (form === "terse") {
      const step = "Delete form, system, template, examples, raw, narrow and fold from this profile.";
      throw new Misuse(`${at}.form: the terse form has been removed. ${step} See CHANGELOG.md.`);
    }
    if (form === "choice" && examples?.length > 0) throw removed(`${at}.examples`, UNNEEDED);
    if (fold !== undefined) throw removed(`${at}.fold`, "Memories reach the prompt as the game words them.");
    if (raw !== undefined) throw removed(`${at}.raw`, "The form decides whether a prompt is sent as plain text.");
    if (narrow?.company !== undefined) throw removed(`${at}.narrow.company`, "Only the terse form used it.");
  }
}

export function refuseRemovedTalkKeys({ speech, reflection }: JsonObject, source: string): void {
  for (const [name, voice] of Object.entries({ speech, reflection })) {
    const { examples, statements } = Object(voice);
    if (examples !== undefined)
      throw removed(`${source}: ${name}.examples`, "Talk is asked from the scene. Delete `template` too, to use that.");
    if (statements !== undefined) throw removed(`${source}: ${name}.statements`, "A reflection is one statement.");
  }
}

function removed(key: string, why: string): Misuse {
  return new Misuse(`${key} has been removed. Delete it. ${why} See CHANGELOG.md.`);
}
