// Fails when a part outgrows its budget, measured bundled, minified and gzipped.

import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

const BUDGETS = [
  { name: "client and worker", entries: ["src/client.js", "src/worker.js"], limit: 7000 },
  { name: "components", entries: ["src/components.js"], limit: 13000 },
];

for (const { name, entries, limit } of BUDGETS) {
  const { outputFiles } = buildSync({
    entryPoints: entries,
    bundle: true,
    minify: true,
    format: "esm",
    charset: "utf8",
    outdir: "unused",
    write: false,
  });
  const bytes = outputFiles.reduce((sum, file) => sum + gzipSync(file.contents).length, 0);
  console.log(`${name}: ${bytes} of ${limit} bytes`);
  if (bytes > limit) process.exitCode = 1;
}
