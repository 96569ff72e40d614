import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  logLevel: "warn",
  build: { outDir: "../../../dist/page", emptyOutDir: true, modulePreload: false },
});
