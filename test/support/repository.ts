import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** A real git repository that no setting of the developer reaches. */
export function createRepository(folder) {
  mkdirSync(folder, { recursive: true });
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_COMMITTER_NAME: 'Max Maintainer',
    GIT_COMMITTER_EMAIL: 'max@example.org',
  };
  const git = (args, { input, ...more }: any = {}) =>
    execFileSync('git', args, {
      cwd: folder,
      env: { ...env, ...more },
      input,
      encoding: 'utf8',
      stdio: 'pipe',
    });
  git(['init', '--quiet', '--initial-branch=main']);
  return {
    folder,
    env,
    git,
    /** Writes files, or removes those given as null, and commits. Returns the commit's id. */
    commit(
      message,
      files,
      { author = 'Ada Lovelace <ada@example.org>', date = '2020-03-05T10:00:00Z' } = {},
    ) {
      for (const [path, content] of Object.entries<string>(files)) {
        mkdirSync(dirname(join(folder, path)), { recursive: true });
        if (content === null) rmSync(join(folder, path));
        else writeFileSync(join(folder, path), content);
      }
      git(['add', '--', ...Object.keys(files)]);
      git(['commit', '--quiet', '--author', author, '--date', date, '-m', message], {
        GIT_COMMITTER_DATE: date,
      });
      return git(['rev-parse', 'HEAD']).trim();
    },
  };
}
