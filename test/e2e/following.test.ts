import { chmodSync } from 'node:fs';
import { openReadOnly } from '../../src/sources/imap/connect.ts';
import { SECRET } from '../support/dovecot.ts';
import { mail, patchBody, TOO_DEEP } from '../support/mail.ts';
import { eventually } from '../support/processes.ts';
import { following, listMail, useScene } from '../support/scene.ts';

const scene = useScene();
const finds = (daemon, ids, q = '') => eventually(async () => expect(await daemon.find(q)).toEqual(ids));

test('mail that waits, and mail that IDLE announces, becomes searchable', async () => {
  const dovecot = await scene.dovecot();
  await dovecot.append([listMail('old@example.org')]);
  // With polls this rare, only IDLE can bring the second mail.
  const daemon = await scene.daemon({ ...following(dovecot.url()), IMAP_POLL_SECONDS: '1500' });
  await finds(daemon, ['old@example.org']);

  await dovecot.append([listMail('new@example.org', { subject: '[PATCH] Rename', body: patchBody() })]);
  await finds(daemon, ['new@example.org'], 'removed:tbl_size');
  const record = await (await daemon.get('/api/v1/messages/new%40example.org')).json();
  expect(record).toMatchObject({ lists: ['dev'], patch: { files: [{ path: 'src/port.c', added: 1 }] } });
});

test('a server without IDLE is polled', async () => {
  const dovecot = await scene.dovecot({ settings: 'imap_capability = IMAP4rev1' });
  await dovecot.append([listMail('a@example.org')]);
  expect(await dovecot.session('ada', (client) => client.capabilities.has('IDLE'))).toBe(false);
  const daemon = await scene.daemon(following(dovecot.url()));
  await finds(daemon, ['a@example.org']);
  await dovecot.append([listMail('b@example.org')]);
  await finds(daemon, ['a@example.org', 'b@example.org']);
});

test('a broken mailbox holds up no other, and is read once it is mended', async () => {
  const dovecot = await scene.dovecot();
  await dovecot.append([listMail('dev@example.org')]);
  await dovecot.append([mail({ id: 'docs@example.org', headers: { Cc: 'docs@example.org' } })], 'bob');
  const mailbox = (url) => `[[mailboxes]]\nurl = "${url}"\npassword = "${SECRET}"\n`;
  const config = [
    '[[lists]]\nname = "dev"\n[[lists]]\nname = "docs"\naddresses = ["docs@example.org"]\n',
    ...[dovecot.url('ada', 'Entw%C3%BCrfe'), dovecot.url('ada'), dovecot.url('bob')].map(mailbox),
  ];
  const daemon = await scene.daemon({ PATCHTRAIL_CONFIG: scene.file('config.toml', config.join('')) });
  await finds(daemon, ['dev@example.org'], 'list:dev');
  await finds(daemon, ['docs@example.org'], 'list:docs');
  const errors = async () => (await scene.status()).mailboxes.map(({ error }) => error);
  await eventually(async () =>
    expect(await errors()).toEqual([expect.stringContaining("Mailbox doesn't exist"), null, null]),
  );

  await dovecot.session('ada', (client) => client.mailboxCreate('Entwürfe'));
  await dovecot.append([listMail('late@example.org')], 'ada', 'Entwürfe');
  await finds(daemon, ['dev@example.org', 'late@example.org'], 'list:dev');
  expect(await errors()).toEqual([null, null, null]);
});

test('a slash names a subfolder on a server that parts folders with dots', async () => {
  const dovecot = await scene.dovecot();
  await dovecot.session('ada', (client) => client.mailboxCreate('Lists.dev'));
  await dovecot.append([listMail('a@example.org')], 'ada', 'Lists.dev');
  const daemon = await scene.daemon(following(dovecot.url('ada', 'Lists/dev')));
  await eventually(async () => expect(await daemon.find()).toEqual(['a@example.org']));
});

test('a folder is found although its accents were typed as separate marks', async () => {
  const dovecot = await scene.dovecot();
  await dovecot.session('ada', (client) => client.mailboxCreate('Lists.Entwürfe'));
  const opened = await dovecot.session('ada', async (client) => {
    await openReadOnly(client, 'Lists/Entwürfe'.normalize('NFD'));
    return client.mailbox.path;
  });
  expect(opened).toBe('Lists.Entwürfe');
});

test('a mail that the server cannot read is named, passed, and fetched once it can', async () => {
  const dovecot = await scene.dovecot();
  const ids = ['a@example.org', 'b@example.org', 'c@example.org'];
  dovecot.fill(ids.map((id) => listMail(id)));
  // Dovecot remembers the sizes, so that only fetching the mail itself fails.
  await dovecot.session('ada', async (client) => {
    await client.mailboxOpen('INBOX', { readOnly: true });
    await client.fetchAll('1:*', { size: true });
  });
  chmodSync(dovecot.fileOf(1), 0);
  const daemon = await scene.daemon(following(dovecot.url()));
  await finds(daemon, ['a@example.org', 'c@example.org']);
  await eventually(async () =>
    expect((await scene.status()).mailboxes[0].error).toMatch(/fetch UID 2: .*Internal error/),
  );
  chmodSync(dovecot.fileOf(1), 0o644);
  await finds(daemon, ids);
});

test('the mailbox is left as it was', async () => {
  const dovecot = await scene.dovecot();
  await dovecot.session('ada', async (client) => {
    await client.append('INBOX', listMail('unread@example.org'));
    await client.append('INBOX', listMail('deleted@example.org'), ['\\Deleted']);
  });
  const flags = () =>
    dovecot.session('ada', async (client) => {
      await client.mailboxOpen('INBOX', { readOnly: true });
      return (await client.fetchAll('1:*', { flags: true })).map((each) => [...each.flags].join(' '));
    });
  const daemon = await scene.daemon(following(dovecot.url()));
  await finds(daemon, ['deleted@example.org', 'unread@example.org']);
  expect(await daemon.stop()).toBe(0);
  expect(await flags()).toEqual(['\\Recent', '\\Deleted \\Recent']);
});

test('private mail and notices are skipped and counted, and a rescan applies corrected settings', async () => {
  const dovecot = await scene.dovecot();
  await dovecot.append([
    listMail('public@example.org'),
    mail({ id: 'private@example.org', subject: 'Re: [dev] [PATCH] Rename', body: 'Between us.\n' }),
    listMail('reminder@example.org', { from: 'mailman-owner@example.org', body: 'Password: hunter2\n' }),
    mail({ id: 'renamed@example.org', headers: { 'List-Id': '<devel.example.org>' } }),
  ]);
  const first = await scene.daemon(following(dovecot.url()));
  await finds(first, ['public@example.org']);
  const { stdout } = await scene.run(['status']);
  expect(stdout).toContain('skipped 2 mails: not-list-mail');
  expect(stdout).toContain('skipped 1 mail: list-notice');
  await first.stop();

  const second = await scene.daemon({ ...following(dovecot.url()), PATCHTRAIL_LIST_IDS: 'devel' });
  expect(await scene.run(['rescan', 'INBOX'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(dovecot.url()),
  });
  expect((await scene.run(['rescan', dovecot.url()])).status).toBe(0);
  await finds(second, ['public@example.org', 'renamed@example.org']);
  expect((await scene.status()).mailboxes[0].skipped).toEqual({ 'not-list-mail': 1, 'list-notice': 1 });
  const everything = await scene.run(['export', '--format', 'mbox', '--all-copies']);
  expect(everything.stdout).not.toMatch(/Between us|hunter2/);
});

test('oversize and unreadable mail is set aside, and the mail around it is indexed', async () => {
  const dovecot = await scene.dovecot();
  dovecot.fill([
    listMail('before@example.org'),
    listMail('huge@example.org', { body: `${'x'.repeat(1023)}\n`.repeat(51 * 1024) }),
    listMail('deep@example.org', TOO_DEEP),
    listMail('later@example.org'),
  ]);
  const daemon = await scene.daemon(following(dovecot.url()));
  await finds(daemon, ['before@example.org', 'later@example.org']);
  await eventually(async () =>
    expect((await scene.status()).setAside.latest).toMatchObject([
      { origin: `${dovecot.url()}, UID 3`, reason: expect.stringMatching(/nest|deep/) },
      { origin: `${dovecot.url()}, UID 2`, reason: expect.stringContaining('over the limit of 50 MB') },
    ]),
  );
});
