// Preloaded into a command. While the file that FAILING_DISK names exists, the call that it names fails under the
// embedded store, with the error code that follows it, as in "writeSync ENOSPC".
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const { isMainThread } = require("node:worker_threads");

for (const name of isMainThread ? [] : ["writeSync", "fsyncSync"]) {
  const real = fs[name];
  fs[name] = (descriptor, ...rest) => {
    const order = process.env.FAILING_DISK;
    const [call, code] = fs.existsSync(order) ? fs.readFileSync(order, "utf8").split(" ") : [];
    if (call === name && descriptor > 2) throw Object.assign(new Error(`${code}: ${name}`), { code });
    return real(descriptor, ...rest);
  };
}
syncBuiltinESMExports();
