import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** Adds commits to a public-inbox epoch with git alone, which is quicker. Each is a mail, or `['d', mail]`. */
export function writeEpoch(gitDir, commits, time = 1_600_000_000) {
  const git = (args, input?) =>
    execFileSync('git', args, { env: { PATH: process.env.PATH }, input, stdio: 'pipe' });
  const isNew = !existsSync(join(gitDir, 'refs/heads/master'));
  if (isNew) git(['init', '--bare', '--template=', '--initial-branch=master', gitDir]);
  const stream = commits.map((each, at) => {
    const [file, raw] = Array.isArray(each) ? each : ['m', each];
    const from = at === 0 && !isNew ? 'from refs/heads/master^0\n' : '';
    return `commit refs/heads/master\ncommitter A <a@example.org> ${time} +0000\ndata 5\nmail\n${from}deleteall\nM 100644 inline ${file}\ndata ${raw.length}\n${raw}\n`;
  });
  git(['--git-dir', gitDir, 'fast-import'], stream.join(''));
}
