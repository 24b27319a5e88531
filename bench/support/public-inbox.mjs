import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { startDaemon } from '../../test/support/cli.ts';
import { freePort, startServer } from '../../test/support/processes.ts';
import { readMails, run, scratchFolder } from './measure.mjs';

/** Writes the mail as a v2 epoch, one blob `m` to a commit, and has public-inbox index it. */
function buildInbox(folder, env, mails) {
  const inbox = join(folder, 'inbox');
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  execFileSync('public-inbox-init', ['-V2', 'list', inbox, 'http://127.0.0.1/list', 'list@example.org'], {
    env,
  });
  const commit = (raw) => [
    'commit refs/heads/master\ncommitter bench <bench@example.org> 1600000000 +0000\ndata 0\n',
    `M 100644 inline m\ndata ${raw.length}\n`,
    raw,
    '\n',
  ];
  const input = Buffer.concat(mails.flatMap(commit).map((piece) => Buffer.from(piece)));
  execFileSync('git', ['--git-dir', join(inbox, 'git/0.git'), 'fast-import', '--quiet'], { input });
  execFileSync('public-inbox-index', ['--no-fsync', '--compact', inbox], { env, stdio: 'ignore' });
  writeFileSync(join(folder, 'built'), '');
}

/** Serves the same mail from patchtrail and from public-inbox-httpd, each under /list/, while `work` runs. */
export async function withBothServers(paths, keep, work) {
  const mails = await readMails(paths);
  const digest = mails.reduce((hash, raw) => hash.update(raw), createHash('sha1')).digest('hex');
  const folder = resolve(keep ?? scratchFolder(), digest);
  const env = { PATH: process.env.PATH, HOME: folder, PI_CONFIG: join(folder, 'config'), TZ: 'UTC' };
  if (!existsSync(join(folder, 'built'))) buildInbox(folder, env, mails);

  const settings = { PATCHTRAIL_DATA: scratchFolder() };
  await run(settings, 'import', '--list', 'list', ...paths);
  const port = await freePort();
  const theirs = await startServer('public-inbox-httpd', ['-W0', '-l', `127.0.0.1:${port}`], port, { env });
  const ours = await startDaemon(settings);
  try {
    await work({ patchtrail: ours.url, 'public-inbox': `http://127.0.0.1:${port}` }, mails.length);
  } finally {
    await Promise.all([ours.stop(), theirs.stop()]);
  }
}
