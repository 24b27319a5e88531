// Installs and builds whatever is missing or out of date, so that a fresh clone needs one command.
// It runs before anything is installed, so it can use no package.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

const INSTALL = 'npm ci --include=dev --include=optional --ignore-scripts --no-audit --no-fund';
const [major, minor] = process.versions.node.split('.').map(Number);

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name));

function fail(message) {
  console.error(`patchtrail: ${message}`);
  process.exit(1);
}

/** Output goes to stderr, which leaves stdout to the command that follows. */
function run(command) {
  if (spawnSync(command, { shell: true, stdio: ['inherit', 2, 2] }).status !== 0)
    fail(`"${command}" failed. Fix the cause that it names above, then repeat your command.`);
}

/** Reads the two forms of range that package.json uses: `^20.19.0` and `>=24.0.0`. */
function fitsThisNode(ranges) {
  return ranges.split('||').some((range) => {
    const [lowestMajor, lowestMinor = 0] = range.match(/\d+/g).map(Number);
    return major === lowestMajor ? minor >= lowestMinor : major > lowestMajor && range.includes('>=');
  });
}

/** npm leaves out an optional package that is for another platform or Node version. */
function isNeededHere(path, { optional, os, cpu, engines }) {
  if (!optional) return true;
  if (path === 'node_modules/better-sqlite3') return fitsThisNode(engines.node);
  // Of the binaries for one platform, those that come in one kind for each C library cannot all be there.
  return os?.includes(process.platform) && cpu?.includes(process.arch) && !/-(?:gnu|musl|glibc)/.test(path);
}

function isInstalled() {
  // npm writes this file last, so an install that was cut short has none.
  if (!existsSync('node_modules/.package-lock.json')) return false;
  const locked = Object.entries(readJson('package-lock.json').packages);
  const needed = locked.filter(([path, entry]) => path !== '' && isNeededHere(path, entry));
  try {
    if (needed.some(([path, { version }]) => readJson(join(path, 'package.json')).version !== version))
      return false;
    // Loading this driver shows whether the one binary that patchtrail cannot do without is whole.
    return spawnSync(process.execPath, ['-e', "require('@photostructure/sqlite')"]).status === 0;
  } catch {
    return false;
  }
}

function isBuilt() {
  const folders = ['src', 'workers'];
  const sources = ['tsconfig.json', 'scripts/build.mjs', ...folders, ...folders.flatMap(filesIn)];
  const builtAt = changedAt('dist/.built');
  return existsSync('dist/src/cli/main.js') && sources.every((path) => changedAt(path) <= builtAt);
}

const { engines } = readJson('package.json');
if (!fitsThisNode(engines.node)) {
  fail(
    `expected Node ${engines.node}, but this is ${process.version}. Install Node 24 from https://nodejs.org/, or run "nvm install 24".`,
  );
}
if (!isInstalled()) run(INSTALL);
if (!isBuilt()) run('npm run --silent build');
