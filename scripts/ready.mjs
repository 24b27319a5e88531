// Installs and builds whatever is missing or out of date, so that a fresh clone needs one command.
import { execSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
// Output goes to stderr, which leaves stdout to the command that follows.
const run = (command) => execSync(command, { stdio: ['inherit', 2, 2] });

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  run('npm ci --include=dev --no-audit --no-fund');
}
const sources = ['tsconfig.json', ...filesIn('src'), ...filesIn('workers')];
if (sources.some((path) => changedAt(path) > changedAt('dist/src/cli/main.js')))
  run('npm run --silent build');
