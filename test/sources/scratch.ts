import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** Gives a function that makes folders of files, all removed after the test file's last test. */
export function scratchFolders() {
  const root = mkdtempSync(join(tmpdir(), 'patchtrail-files-'));
  afterAll(() => rmSync(root, { recursive: true, force: true }));
  return (files = {}) => writeFiles(mkdtempSync(join(root, 'case-')), files);
}

export function writeFiles(folder, files: Record<string, any>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Runs git without the developer's own settings. */
export function git(cwd, args, input?) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  const identity = ['-c', 'user.name=Maintainer', '-c', 'user.email=maintainer@example.org'];
  return execFileSync('git', [...identity, ...args], { cwd, env, input, encoding: 'utf8', stdio: 'pipe' });
}
