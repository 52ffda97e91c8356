import { defineConfig } from "vite";

export default defineConfig({
  // Relative addresses, so that the page also works under a proxy's path.
  base: "./",
  logLevel: "warn",
  build: {
    outDir: "../dist/web",
    emptyOutDir: true,
    // three.js alone is past the default, and the page is served from the user's own machine.
    chunkSizeWarningLimit: 1000,
    license: { fileName: "licenses.md" },
  },
});
