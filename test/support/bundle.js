// The tests start the command some hundred times, and load the same libraries in every file. Node spends half of
// that time finding and linking small files, so the tests use bundles. starting.test.ts runs the build as it ships.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

export const BUNDLES = '.test-bundles';
/** The libraries that jest replaces with their bundles. */
export const LIBRARIES = ['kysely', 'd3-array'];
/** These load binaries or other files by their own paths. */
const UNBUNDLED = ['better-sqlite3', '@photostructure/sqlite', '@fastify/swagger*', 'pino*', 'msgpackr'];

/** A module still finds the files beside its original, but starts the bundled processes and threads. */
const keepModuleUrls = {
  name: 'keep-module-urls',
  setup({ onLoad }) {
    onLoad({ filter: /\/dist\/src\/.*\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replaceAll('import.meta.url', `'${pathToFileURL(path).href}'`),
    }));
  },
};

function bundle(folder, entryPoints, options) {
  const outdir = resolve(BUNDLES, folder);
  rmSync(outdir, { recursive: true, force: true });
  mkdirSync(outdir, { recursive: true });
  writeFileSync(resolve(outdir, 'package.json'), '{ "type": "module" }');
  return build({
    entryPoints,
    outdir,
    bundle: true,
    format: 'esm',
    platform: 'node',
    external: UNBUNDLED,
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
    logLevel: 'error',
    ...options,
  });
}

export function bundleLibraries() {
  const entries = Object.fromEntries(LIBRARIES.map((name) => [name, name]));
  return bundle('libraries', entries);
}

export function bundleCommand() {
  const paths = [
    'dist/workers/commit-reader.js',
    'dist/src/cli/main.js',
    'dist/workers/extractor.js',
    'dist/workers/searcher.js',
    'dist/workers/processes/watchdog.js',
  ];
  const entries = Object.fromEntries(paths.map((path) => [basename(path, '.js'), path]));
  return bundle('command', entries, { splitting: true, plugins: [keepModuleUrls] });
}
