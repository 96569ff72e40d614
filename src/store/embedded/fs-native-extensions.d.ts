declare module "fs-native-extensions" {
  /** Takes an exclusive lock on an open file, or returns false if another descriptor has it. */
  export function tryLock(descriptor: number): boolean;
}
