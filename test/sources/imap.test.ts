import { pino } from 'pino';
import { readStatus } from '../../src/archive/admin/status.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { indexAllPending } from '../../src/archive/index/pipeline.ts';
import { readSettings } from '../../src/settings/settings.ts';
import { startPoller } from '../../workers/poller.ts';
import { useArchive } from '../support/archive.ts';
import { startImapMock } from '../support/imap-mock.ts';
import { eventually } from '../support/processes.ts';
import { following, listMail, useScene } from '../support/scene.ts';

const archive = useArchive();
const scene = useScene();
const numbered = (...uids) => new Map(uids.map((uid) => [uid, listMail(`m${uid}@example.org`)]));
const serve = (mails, habits?) => scene.keep(startImapMock(mails, habits), (mock) => mock.close());
const mailboxes = async () => (await readStatus(archive.store.read)).mailboxes;
const reaches = (fields) => eventually(async () => expect(await mailboxes()).toMatchObject([fields]));

async function poll(env) {
  const settings = await readSettings({ ...env, IMAP_POLL_SECONDS: '0.05' });
  return scene.keep(
    startPoller(archive.store, settings, pino({ level: 'silent' }), () => {}),
    (stop) => stop(),
  );
}

async function archived() {
  await indexAllPending(archive.store, extract);
  return (await archive.find('')).map((id) => Number(/\d+/.exec(id)[0])).sort((a, b) => a - b);
}

const announced = async () => (await archive.events()).map(({ data }) => data.messageId);

test.each([[[3, 8]], [[]]])('without UIDNEXT, the mail %j is history and later mail is news', async (old) => {
  const mails = numbered(...old);
  await poll(following((await serve(mails, { uidNext: false })).url));
  await reaches({ lastSync: expect.any(String) });
  mails.set(9, listMail('m9@example.org'));
  await reaches({ uid: 9 });
  expect(await archived()).toEqual([...old, 9]);
  expect(await announced()).toEqual(['m9@example.org']);
});

test('searches and fetches that MESSAGELIMIT cuts short lose nothing', async () => {
  const uids = [2, 3, 4, 10, 11, 12, 13, 500, 501, 900];
  await poll(following((await serve(numbered(...uids), { limit: 3 })).url));
  await reaches({ uid: 900 });
  expect(await archived()).toEqual(uids);
});

test('mail that the server refuses holds up no other, and is news when it comes', async () => {
  const mails = numbered();
  const mock = await serve(mails);
  await poll(following(mock.url));
  await reaches({ lastSync: expect.any(String) });
  mock.refused.add(2).add(3);
  for (const [uid, raw] of numbered(1, 2, 3, 4)) mails.set(uid, raw);
  await reaches({ uid: 4, unsent: [2, 3], error: expect.stringMatching(/UID 2: .*cannot read it/) });
  expect(await archived()).toEqual([1, 4]);

  mock.refused.clear();
  mails.delete(3);
  await reaches({ uid: 4, unsent: [], error: null, skipped: { 'not-sent-by-server': 1 } });
  expect(await archived()).toEqual([1, 2, 4]);
  expect(await announced()).toContain('m2@example.org');
});

test('a mailbox that left the settings leaves the status, and keeps its cursor', async () => {
  const settings = following((await serve(numbered(5))).url);
  const stop = await poll(settings);
  await reaches({ uid: 5 });
  await stop();
  await (
    await poll({})
  )();
  expect(await mailboxes()).toEqual([]);
  await (
    await poll(settings)
  )();
  expect(await mailboxes()).toMatchObject([{ uid: 5 }]);
});

test.each([
  [undefined, [3, 4], { 'no-archive': 2 }],
  ['true', [1, 2, 3, 4], {}],
])('X-No-Archive with PATCHTRAIL_KEEP_NO_ARCHIVE=%s', async (PATCHTRAIL_KEEP_NO_ARCHIVE, kept, skipped) => {
  const mails = [
    { headers: { 'X-No-Archive': 'yes' } },
    { headers: { 'x-no-archive': '\n\tYES (please)' } },
    { headers: { 'X-No-Archive': 'no' } },
    { body: 'X-No-Archive: yes\nis a header field.\n' },
  ].map((fields, at) => [at + 1, listMail(`m${at + 1}@example.org`, fields)] as const);
  await poll({ ...following((await serve(new Map(mails))).url), PATCHTRAIL_KEEP_NO_ARCHIVE });
  await reaches({ uid: 4 });
  expect([await archived(), (await mailboxes())[0].skipped]).toEqual([kept, skipped]);
});
