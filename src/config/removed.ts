// Keys that release 0.1.0 had. A file that still has some gets its whole upgrade step at once. CHANGELOG.md gives it too.
import { Misuse } from "../base/errors.js";
import type { JsonObject } from "./files.js";

export function refuseRemovedProfileKeys(profiles: JsonObject, source: string): void {
  const keys = Object.entries(profiles).flatMap(([name, own]) => {
    const profile = Object(own);
    const { form = Object(profiles.default).form, examples, narrow } = profile;
    const writes = form === "object";
    return keysOf(name, {
      form: profile.form === "terse",
      // These were written for the terse form, and would take the place of the scene.
      system: form === "terse" && profile.system,
      template: form === "terse" && profile.template,
      examples: !writes && examples?.length,
      narrow: !writes && narrow,
      "narrow.company": writes && narrow?.company !== undefined,
      raw: "raw" in profile,
      fold: "fold" in profile,
    });
  });
  refuse(keys, source, "The terse form has gone: the model now chooses between sentences.");
}

export function refuseRemovedTalkKeys({ speech, reflection }: JsonObject, source: string): void {
  const keys = Object.entries({ speech, reflection }).flatMap(([name, own]) => {
    const voice = Object(own);
    const [examples, statements] = ["examples" in voice, "statements" in voice];
    return keysOf(name, { template: (examples || statements) && voice.template, examples, statements });
  });
  refuse(keys, source, "Talk now needs no examples, and a reflection is one statement.");
}

function keysOf(section: string, found: Record<string, unknown>): string[] {
  return Object.keys(found).flatMap((key) => (found[key] ? `${section}.${key}` : []));
}

function refuse(keys: readonly string[], source: string, why: string): void {
  if (keys.length === 0) return;
  const step = `Delete ${keys.join(", ")}. If you never edited this file, delete it instead, to get the new defaults.`;
  throw new Misuse(`${source} is written for release 0.1.0. ${why} ${step} See CHANGELOG.md.`);
}
