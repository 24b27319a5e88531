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
    GIT_CONFIG_PARAMETERS: "'maintenance.auto=false'",
    GIT_COMMITTER_NAME: 'Max Maintainer',
    GIT_COMMITTER_EMAIL: 'max@example.org',
  };
  const run = (command, args, { input, ...more }: any = {}) =>
    execFileSync(command, args, {
      cwd: folder,
      env: { ...env, ...more },
      input,
      encoding: 'utf8',
      stdio: 'pipe',
    });
  const git = (args, options?) => run('git', args, options);
  /** Runs several git commands from one shell, since starting a process from jest takes longer than git does. */
  const gitSteps = (steps, options?) => {
    const quote = (arg) => `'${arg.replaceAll("'", `'\\''`)}'`;
    return run('sh', ['-c', steps.map((args) => `git ${args.map(quote).join(' ')}`).join(' && ')], options);
  };
  const write = (files) => {
    for (const [path, content] of Object.entries<string>(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      if (content === null) rmSync(join(folder, path));
      else writeFileSync(join(folder, path), content);
    }
  };
  git(['init', '--quiet', '--initial-branch=main']);
  return {
    folder,
    env,
    git,
    gitSteps,
    /** Writes files, or removes those given as null, and commits. Returns the commit's id. */
    commit(
      message,
      files,
      { author = 'Ada Lovelace <ada@example.org>', date = '2020-03-05T10:00:00Z', authored = '' } = {},
    ) {
      write(files);
      const add = ['add', '--', ...Object.keys(files)];
      const commit = ['commit', '--quiet', '--author', author, '--date', authored || date, '-m', message];
      return gitSteps([add, commit, ['rev-parse', 'HEAD']], { GIT_COMMITTER_DATE: date }).trim();
    },
    /** The diff that would write these files, without committing it. */
    diffOf(files) {
      write(files);
      const add = ['add', '--', ...Object.keys(files)];
      return gitSteps([add, ['diff', '--cached', '--binary'], ['reset', '--quiet', '--hard']]);
    },
  };
}
