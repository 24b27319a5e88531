import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { useArchive } from '../support/archive.ts';
import { patchtrail, startDaemon } from '../support/cli.ts';
import { SECRET, startDovecot } from '../support/dovecot.ts';
import { writeEpoch } from '../support/inbox.ts';
import { mail, mbox } from '../support/mail.ts';
import { eventually } from '../support/processes.ts';

const archive = useArchive();
const run = (line, env = {}, input?) =>
  patchtrail(line.split(' '), { env: { ...archive.settings, ...env }, input });
const MAILS = [
  mail({ id: 'open@example.org' }),
  mail({ id: 'shy@example.org', subject: 'Between us', headers: { 'X-No-Archive': 'Yes' } }),
];

describe.each(['import', 'follow'])('%s', (way) => {
  async function take(env) {
    if (way === 'import') return run('import --list dev -', env, mbox(MAILS));
    writeEpoch(join(archive.folder, '0.git'), MAILS);
    await run(`follow add --list dev ${join(archive.folder, '0.git')}`);
    return run('follow sync', env);
  }

  test('leaves out mail that says X-No-Archive, and names the setting that would take it', async () => {
    const { status, stdout, stderr } = await take({});
    expect([status, await archive.find('')]).toEqual([0, ['open@example.org']]);
    expect(stdout + stderr).toMatch(/1 new.*1 not to be archived[^]*PATCHTRAIL_KEEP_NO_ARCHIVE/);
    const shown = (await run('status')).stdout;
    expect(shown).toMatch(/no-archive\n.*<shy@example.org>\n.*PATCHTRAIL_KEEP_NO_ARCHIVE=true/);
    expect(shown).not.toContain('Between us');
  });

  test('takes it with that setting', async () => {
    await take({ PATCHTRAIL_KEEP_NO_ARCHIVE: 'true' });
    expect(await archive.find('')).toHaveLength(2);
  });
});

test('a skipped mail that was taken later is not named as skipped, nor once it is removed', async () => {
  await run('import --list dev -', {}, mbox(MAILS));
  await run('import --list dev -', { PATCHTRAIL_KEEP_NO_ARCHIVE: 'true' }, mbox(MAILS));
  expect((await run('status')).stdout).not.toContain('shy@');
  await run('remove shy@example.org');
  expect((await run('status')).stdout).not.toContain('shy@');
});

test("IMAP_URL is read for the settings file's lists, and the status names what it skipped but nothing private", async () => {
  const dovecot = await startDovecot();
  const PATCHTRAIL_CONFIG = join(archive.folder, 'lists.toml');
  writeFileSync(PATCHTRAIL_CONFIG, '[[lists]]\nname = "dev"\n');
  const on = (list) => mail({ id: `${list}@example.org`, headers: { 'List-Id': `<${list}.example.org>` } });
  const personal = Array.from({ length: 20 }, (_, at) =>
    mail({ id: `secret${at}@example.org`, subject: 'Secret' }),
  );
  await dovecot.append([on('users'), ...personal, on('dev')]);
  const mailbox = { IMAP_URL: dovecot.url(), IMAP_PASSWORD: SECRET, PATCHTRAIL_CONFIG };
  const daemon = await startDaemon({ ...archive.settings, ...mailbox });
  try {
    await eventually(async () => expect(await daemon.find('list:dev')).toEqual(['dev@example.org']));
    const { stdout } = await run('status');
    expect(stdout).toMatch(
      /UID 1: not-list-mail\n.*<users@example.org> Hello\n.*add users.example.org to PATCHTRAIL_LIST_IDS/,
    );
    expect(stdout).toMatch(/UID 21: not-list-mail\n.*PATCHTRAIL_LIST_ADDRESSES/);
    expect(stdout).not.toMatch(/secret/i);
  } finally {
    await daemon.stop();
    await dovecot.close();
  }
});
