import { execFileSync } from 'node:child_process';
import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { percentile, printTable, readMails, run, scratchFolder, secondsOf } from './support/measure.mjs';

function writeMaildir(mails) {
  const maildir = scratchFolder();
  for (const part of ['cur', 'new', 'tmp']) mkdirSync(join(maildir, part));
  for (const [at, raw] of mails.entries()) writeFileSync(join(maildir, 'cur', `${1e9 + at}.bench:2,`), raw);
  execFileSync('sync');
  return maildir;
}

function timeNotmuch(maildir) {
  const folder = scratchFolder();
  const config = join(folder, 'config');
  writeFileSync(config, `[database]\npath=${folder}\nmail_root=${maildir}\n`);
  return secondsOf(() =>
    execFileSync('notmuch', [`--config=${config}`, 'new', '--quiet'], { stdio: 'ignore' }),
  );
}

export default async function importBenchmark(mbox, { runs }) {
  const mails = await readMails([mbox]);
  const maildir = writeMaildir(mails);
  const rows = [['notmuch new', [await timeNotmuch(maildir)]]];
  const repeat = async (label, timeOnce) => {
    const times = [];
    while (times.length < runs) times.push(await timeOnce());
    rows.push([label, times]);
  };

  let folder;
  await repeat('import into SQLite', () => {
    folder = scratchFolder();
    return secondsOf(() => run({ PATCHTRAIL_DATA: folder }, 'import', '--list', 'list', maildir));
  });

  printTable([
    [`${mails.length} mails`, 'Median s', 'Mails/s', "Times notmuch's rate", 'Each run'],
    ...rows.map(([label, times]) => {
      const median = percentile(times, 50);
      const each = times.map((time) => time.toFixed(1)).join(' ');
      return [label, median, Math.round(mails.length / median), rows[0][1][0] / median, each];
    }),
  ]);
  const mailBytes = mails.reduce((sum, { length }) => sum + length, 0);
  const { size } = statSync(join(folder, 'archive.sqlite'));
  console.log(
    `\nThe SQLite archive takes ${(size / 1e6).toFixed(1)} MB, ${(size / mailBytes).toFixed(2)} times the mail`,
  );
}
