// Speaks the built-in engine's protocol with no model. A text to embed says what to do, and the vector tells what it saw.
let loads = 0;
let cancels = 0;

process.on("message", ({ id, method, input, cancel }) => {
  if (cancel) return cancels++;
  if (method === "load") {
    loads++;
    return setTimeout(() => process.send({ id, output: { quantization: null, runsOn: "CPU" } }), 20);
  }
  const [order] = input;
  if (order === "crash") return process.stderr.write("GGML_ASSERT(n > 0) failed\n#0 frame\n", () => process.exit(134));
  if (order === "hang") for (;;);
  if (order === "ignore") return;
  if (order === "refuse")
    return process.send({ id, error: { failure: "prompt too long", reason: "it is", fix: "Cut." } });
  process.send({ id, output: [[process.pid, loads, cancels]] });
});
