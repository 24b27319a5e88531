import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, rmSync, writeFileSync } from 'node:fs';

// A file left from an earlier build would otherwise be packed with the rest.
rmSync('dist', { recursive: true, force: true });
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: 'inherit' });
cpSync('src/http/pages/static', 'dist/src/http/pages/static', { recursive: true });
chmodSync('dist/src/cli/main.js', 0o755);
// Written last, so that scripts/ready.mjs can tell a whole build from one that failed or was cut short.
writeFileSync('dist/.built', '');
