import { closeSync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import { Fault, messageOf } from "../../base/errors.js";

/** The operating system frees this lock when its process dies, however it dies. */
export interface FolderLock {
  /** False while another process has it. */
  take(): boolean;
  close(): void;
}

/** Creates the folder if need be, and opens its lock without taking it. */
export async function openLock(folder: string): Promise<FolderLock> {
  // Loaded only here, since it has no build for some systems, and a user of DATABASE_URL never needs it.
  const { tryLock } = await import("fs-native-extensions").catch(() => {
    throw new Fault(
      "the embedded store cannot lock files on this system: fs-native-extensions has no build for it, as on Alpine. Use a system with glibc, or set DATABASE_URL.",
    );
  });
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // Windows cannot lock a file that was opened only for appending.
    const descriptor = openSync(join(folder, "lock"), "a+");
    return { take: () => tryLock(descriptor), close: () => closeSync(descriptor) };
  } catch (error) {
    const cause = messageOf(error);
    throw new Fault(`cannot keep a world in ${folder}: ${cause}. Pass --data a folder that you can write to.`);
  }
}
