import { pino } from 'pino';
import { readStatus } from '../../src/archive/admin/status.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { indexAllPending } from '../../src/archive/index/pipeline.ts';
import { toMailbox } from '../../src/settings/mailbox.ts';
import { readSettings } from '../../src/settings/settings.ts';
import { ImapSource } from '../../src/sources/imap/imap-source.ts';
import { saveMailbox } from '../../src/store/ingest/sources.ts';
import { startPoller } from '../../workers/poller.ts';
import { openArchive } from '../support/archive.ts';
import { SECRET, startDovecot } from '../support/dovecot.ts';
import { eventually } from '../support/processes.ts';
import { startPublicInboxImap } from '../support/public-inbox-imap.ts';
import { listMail, useScene } from '../support/scene.ts';

let archive;
const scene = useScene();
const mailboxAt = (url, fields = {}) => toMailbox({ url, ...fields }, String);
const open = (url, fields?) =>
  scene.keep(new ImapSource(mailboxAt(url, fields)).open(), (each) => each.close());
const reaches = (fields) =>
  eventually(async () => expect((await readStatus(archive.store.read)).mailboxes).toMatchObject([fields]));

async function poll(url) {
  const settings = await readSettings({ IMAP_URL: url, PATCHTRAIL_LIST: 'dev', IMAP_POLL_SECONDS: '0.05' });
  return scene.keep(
    startPoller(archive.store, settings, pino({ level: 'silent' }), () => {}),
    (stop) => stop(),
  );
}

async function positions(batches) {
  const found = [];
  for await (const { mails } of batches) found.push(...mails.map(({ position }) => position));
  return found;
}

test.each(['', ';AUTH=ANONYMOUS@', ';auth=anonymous@', 'anonymous@'])(
  'imaps://%shost is anonymous',
  (user) => {
    expect(mailboxAt(`imaps://${user}example.org/inbox.dev`)).toMatchObject({
      name: 'imaps://example.org/inbox.dev',
      user: 'anonymous',
    });
  },
);

test('a password without a user, or a user without a password, is a mistake', () => {
  expect(() => mailboxAt('imaps://example.org/INBOX', { password: 'x' })).toThrow('expected a user name');
  expect(() => mailboxAt('imaps://ada@example.org/INBOX')).toThrow('set exactly one');
});

// Each test builds on the mail of the first, because a delivery costs a third of a second.
describe('public-inbox', () => {
  let inbox;
  const deliver = (uid) => inbox.deliver(listMail(`m${uid}@example.org`));
  const urlOf = (name) => `imap://;AUTH=ANONYMOUS@${inbox.host}/${name}`;
  beforeAll(async () => {
    [inbox, archive] = await Promise.all([startPublicInboxImap(99_999), openArchive()]);
    await deliver(100_000);
  });
  afterAll(() => Promise.all([inbox.stop(), archive.close()]));

  test('the name of a list reads past an empty slice, and goes on to one that appears', async () => {
    // The release stored this cursor, and called the list in sync.
    const cursor = { generation: 0, position: 0, history_end: 0, synced_at: 1 };
    await archive.store.write((db) => saveMailbox(db, mailboxAt(urlOf('inbox.dev')).name, cursor));
    await poll(urlOf('inbox.dev'));
    await reaches({ uid: 100_000 });
    await deliver(100_001);
    await reaches({ uid: 100_001, error: null });
    await indexAllPending(archive.store, extract);
    expect(await archive.find('')).toHaveLength(2);
    expect((await archive.events()).map(({ data }) => data.messageId)).toEqual(['m100001@example.org']);
  });

  test.each([
    ['inbox.dev.0', 0, [100_000, 100_001]],
    ['inbox.dev.1', 100_000, [100_001]],
    ['inbox.dev.2', 0, [100_001]],
    ['inbox.dev', 100_001, []],
  ])('%s after UID %i gives %j', async (name, cursor, uids) => {
    expect(await positions((await open(urlOf(name))).readAfter(cursor))).toEqual(uids);
  });

  test('a mail of an earlier slice can be asked for again', async () => {
    const reader = await open(urlOf('inbox.dev.0'));
    await positions(reader.readAfter(100_001));
    expect(await positions(reader.readAgain(100_000))).toEqual([100_000]);
  });

  test('a parent of lists, or a slice that does not exist, is an error', async () => {
    await expect(open(urlOf(''))).rejects.toThrow(/"INBOX" cannot hold mail.*: INBOX\.dev$/);
    await expect(open(urlOf('inbox.dev.7'))).rejects.toThrow("doesn't exist");
  });
});

test('numbered folders of an ordinary server are not slices, and their \\Noselect parent is an error', async () => {
  const dovecot = await scene.keep(startDovecot(), (each) => each.close());
  await dovecot.session('ada', async (client) => {
    for (const name of ['x', 'x.0', 'x.1', 'archive.0', 'archive.2019']) {
      await client.mailboxCreate(name);
      if (name !== 'x') await client.append(name, listMail(`${name}@example.org`));
    }
  });
  const read = async (name) =>
    positions((await open(dovecot.url('ada', name), { password: SECRET })).readAfter(0));
  expect(await Promise.all(['x', 'x.0', 'archive.2019'].map(read))).toEqual([[], [1], [1]]);
  await expect(read('archive')).rejects.toThrow(/"archive" cannot hold mail.*: archive.0, archive.2019$/);
  await expect(read('absent')).rejects.toThrow("doesn't exist");
});
