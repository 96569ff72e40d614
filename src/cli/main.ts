#!/usr/bin/env node
import { enableCompileCache } from "node:module";
import { setFlagsFromString } from "node:v8";
import { CommanderError } from "commander";
import { Fault, Misuse, messageOf } from "../base/errors.js";
import { printable } from "../base/printable.js";
import { program } from "./program.js";

enableCompileCache();
// The embedded store is WebAssembly, and V8 would spend more on optimizing it than a command spends on running it.
setFlagsFromString("--wasm-tiering-budget=1000000000");

// A closed pipe, as with `head`, is not an error. A run goes on, and still saves.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  await program().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    const isBug = !(error instanceof Fault) && (error instanceof TypeError || error instanceof RangeError);
    console.error(isBug ? error : `error: ${printable(messageOf(error))}`);
    process.exitCode = error instanceof Misuse ? 2 : 1;
  }
}
// Everything that matters is closed. A client still retrying a server that is away must not keep the process alive.
process.stdout.write("", () => process.stderr.write("", () => process.exit()));
