import { jest } from '@jest/globals';
import fc from 'fast-check';
import { endRedaction, redact } from '../../src/archive/admin/redact.ts';
import { reindex } from '../../src/archive/admin/reindex.ts';
import { indexAllPending } from '../../src/archive/index/pipeline.ts';
import { deliverMail } from '../../src/archive/ingest/deliver.ts';
import { indexByJobs } from '../../src/archive/ingest/indexer.ts';
import {
  findMatches,
  hideMail,
  MAILS_PER_TRANSACTION,
  unhideMail,
} from '../../src/archive/moderation/hide.ts';
import { readModerations } from '../../src/archive/moderation/history.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { setList } from '../../src/archive/tracking/lists.ts';
import { exportMbox } from '../../src/archive/search/export.ts';
import { triage } from '../../src/archive/tracking/triage.ts';
import { defineList } from '../../src/mail/list-identity.ts';
import { emptyArchive } from '../support/archive.ts';
import { patchtrail } from '../support/cli.ts';
import { mail, series } from '../support/mail.ts';
import { useServedArchive } from '../support/served-archive.ts';

const site = useServedArchive();
const by = { by: 'max' };
const id = (name) => `${name}@example.org`;
const index = () => indexAllPending(site.store, extract);
const shown = () => index().then(async () => (await site.find('')).map((each) => each.split('@')[0]).sort());
const review = mail({
  id: id('ack'),
  from: 'Bob Kahn <bob@example.org>',
  subject: 'Re: port',
  parents: [id('port-0'), id('port-1')],
  body: 'Acked-by: Bob Kahn <bob@example.org>\n',
});

async function moderator(lists?) {
  const token = await site.token(`mod ${lists}`, 'moderate', { lists });
  return (path, body?, method?) => site.json(`/api/v1/moderation/${path}`, { token, body, method });
}

function deliver(name, fields = {}, headers = {}) {
  const raw = mail({ id: id(name), headers: { 'List-Id': '<dev.example.org>', ...headers }, ...fields });
  const rules = { lists: [defineList('dev')] };
  return deliverMail(
    site.store,
    indexByJobs(() => {}),
    { raw, size: raw.length, origin: 'test' },
    rules,
  );
}

test('an archive with hidden mail reads as one that never had it, and unhiding brings all back', async () => {
  const mails = [...series('port'), ...series('port', { version: 2 }), review];
  const idOf = (raw) => /^Message-ID: <(.*)>/m.exec(raw)[1];
  const records = async () => (await site.records()).map((record) => ({ ...record, received: null }));
  await fc.assert(
    fc.asyncProperty(fc.subarray(mails, { minLength: 1 }), async (hidden) => {
      await emptyArchive(site.store);
      await site.add(mails.filter((each) => !hidden.includes(each)));
      const without = await records();
      await emptyArchive(site.store);
      await site.add(mails, 'dev', true);
      const [whole, events] = [await records(), await site.events()];
      const { entry } = await hideMail(site.store, hidden.map(idOf), by);
      expect(await records()).toEqual(without);
      await unhideMail(site.store, { entry }, by);
      await index();
      expect([await records(), await site.events()]).toEqual([whole, events]);
    }),
    { seed: 27, numRuns: 8 },
  );
});

test('hidden mail stays so through a reindex and a further copy, and keeps its state and its id', async () => {
  await site.add(series('port'));
  await triage(site.store, [{ messageId: id('port-1'), wholeSeries: false }], { state: 'rejected', ...by });
  const before = await site.patch(id('port-1'));
  await hideMail(site.store, [`<${id('port-1')}>`], by);
  await site.add([Buffer.from(`Received: by mx\n${series('port')[1].toString()}`)], 'other', true);
  await reindex(site.store, extract);
  expect([await shown(), await site.events()]).toEqual([['port-0', 'port-2'], []]);
  await unhideMail(site.store, [id('port-1')], by);
  await index();
  expect(await site.patch(id('port-1'))).toMatchObject({ id: before.id, state: 'rejected' });
  expect(await site.find('list:other')).toEqual([id('port-1')]);
});

test("a query's matches are hidden and unhidden through the API, with a dry run and a history", async () => {
  await site.add([...series('port'), review]);
  const ask = await moderator();
  expect(await ask('hide', { q: 'from:ada', dryRun: true })).toMatchObject({
    entry: null,
    items: { length: 3 },
  });
  expect((await ask('hide', { q: ' ' })).error.message).toBe('the query is empty');
  expect((await ask('hide', { messageIds: [id('ack'), id('none')] })).error.status).toBe(404);
  expect(await shown()).toHaveLength(4);
  await ask('hide', { q: 'from:ada', note: 'spam' });
  expect(await shown()).toEqual(['ack']);
  const page = await ask('mails?status=hidden&limit=2');
  expect((await ask(`mails?status=hidden&before=${page.next}`)).items).toMatchObject([
    { messageId: id('port-0'), from: 'ada@example.org', excerpt: 'Why.', lists: ['dev'] },
  ]);
  expect((await ask('unhide', { q: 'from:bob' })).error.message).toMatch(/exactly that query/);
  await ask('unhide', { q: 'from:ada' });
  expect(await shown()).toHaveLength(4);
  expect((await ask('history')).items).toMatchObject([
    { text: 'unhid 3 mails' },
    { text: 'hid 3 mails for the query from:ada', note: 'spam', messageIds: { length: 3 } },
  ]);
});

test("a token for one list neither moderates nor sees another's mail", async () => {
  await site.add([mail({ id: id('own') }), mail({ id: id('both') })]);
  await site.add([mail({ id: id('both') }), mail({ id: id('theirs') })], 'other');
  const ask = await moderator(['dev']);
  for (const name of ['both', 'theirs'])
    expect((await ask('hide', { messageIds: [id(name)] })).error.status).toBe(403);
  await hideMail(site.store, [id('both'), id('theirs')], by);
  await ask('hide', { messageIds: [id('own')] });
  expect((await ask('mails?status=hidden')).items).toMatchObject([{ messageId: id('own') }]);
  expect((await ask('history')).items).toMatchObject([{ messageIds: [id('own')] }]);
  for (const refused of [
    ask('mails/3/raw'),
    ask('unhide', { entry: 1 }),
    ask('blocks/a@example.org', undefined, 'PUT'),
  ])
    expect([403, 404]).toContain((await refused).error.status);
  expect(await shown()).toEqual([]);
});

test('flagged mail is held, causes its events when it is released, and cannot keep out a real mail', async () => {
  for (const name of ['good', 'real']) await deliver(name, { body: 'Buy.\n' }, { 'X-Spam-Flag': 'YES' });
  await deliver('real');
  expect([await shown(), (await site.events()).length]).toEqual([['real'], 1]);
  const ask = await moderator();
  const [spam, good] = (await ask('mails')).items;
  expect(spam).toMatchObject({ status: 'held', messageId: id('real'), excerpt: 'Buy.' });
  await ask('discard', { copies: [spam.copy] });
  await ask('release', { copies: [good.copy] });
  expect((await ask('release', { copies: [good.copy] })).error.message).toMatch(/is not held or blocked/);
  await reindex(site.store, extract);
  expect(await site.records()).toMatchObject([{ conflicts: 0 }, { conflicts: 0 }]);
  expect((await site.events()).map(({ data }) => data.messageId)).toEqual([id('real'), id('good')]);
});

test('a block withholds later mail of an address or a domain, and loses none', async () => {
  const from = (address) => ({ from: `Someone <${address}>` });
  await deliver('old', from('x@spam.example.org'));
  await index();
  const ask = await moderator();
  await ask('blocks/@Spam.example.org', undefined, 'PUT');
  await ask('blocks/y@example.org?list=dev', undefined, 'PUT');
  expect((await ask('blocks/nobody', undefined, 'PUT')).error.message).toMatch(/expected an address/);
  await deliver('a', from('x@mx.spam.example.org'));
  await deliver('b', from('Y@example.org'));
  await deliver('c', from('x@nospam.example.org'));
  await site.add([mail({ id: id('d'), ...from('y@example.org') })], 'other');
  await reindex(site.store, extract);
  expect(await shown()).toEqual(['c', 'd', 'old']);
  await ask('release', { copies: (await ask('mails?status=blocked')).items.map(({ copy }) => copy) });
  await reindex(site.store, extract);
  expect(await shown()).toEqual(['a', 'b', 'c', 'd', 'old']);
});

test('a redaction covers hidden and later mail, spares the Message-IDs in use, and can be ended', async () => {
  const own = '1583143200-17-1-git-send-email-bob@example.org';
  const quoting = (name) =>
    mail({ id: id(name), parents: [own], body: 'Bob Kahn (bob at example.org) wrote:\n' });
  const mails = [
    mail({ id: own, from: 'Bob Kahn <bob@example.org>' }),
    quoting('a'),
    quoting('b'),
    mail({ id: id('c') }),
  ];
  await site.add(mails);
  await hideMail(site.store, [id('b')], by);
  const person = ['Bob Kahn <bob@example.org>'];
  expect(await redact(site.store, extract, person, { ...by, dryRun: true })).toMatchObject({
    items: { length: 3 },
    spellings: ['Bob Kahn', 'bob at example.org', 'bob@example.org'],
    keptIds: [own],
  });
  expect(await site.find('kahn')).toHaveLength(2);
  await redact(site.store, extract, person, by);
  await unhideMail(site.store, [id('b')], by);
  await site.add([...mails, quoting('later')]);
  expect([await site.find('kahn'), (await site.find(`thread:${own}`)).length]).toEqual([[], 4]);
  expect((await redact(site.store, extract, person, by)).items).toEqual([]);
  for (const { id: number } of await site.store.read.selectFrom('redactions').select('id').execute())
    await endRedaction(site.store, number);
  await site.add([quoting('last')]);
  expect(await site.find('kahn')).toEqual([id('last')]);
});

test('the commands hide, block, remove and redact, and say what they did', async () => {
  await site.add([...series('port'), review]);
  const run = async (...args) => {
    const { status, stdout, stderr } = await patchtrail(args, { env: site.settings });
    return `${status} ${stdout}${stderr}`;
  };
  expect(await run('hide', id('port-1'), id('port-2'))).toMatch(/^0 .*Hid 2 mails.*unhide --entry \d/s);
  expect(await run('hide')).toMatch(/^2 .*expected either Message-IDs or --query/);
  expect(await run('unhide', id('port-1'))).toMatch(/Unhid 1 mail/);
  expect(await run('withheld', 'list', 'hidden')).toMatch(/port-2@example.org +\[PATCH v1 2\/2\]/);
  expect(await run('remove', '--query', 'from:bob', '--hidden', '--dry-run')).toMatch(
    /port-2@.*ack@.*That is 2 mails/s,
  );
  expect(await run('remove', '--query', 'from:bob', '--hidden')).toBe('0 Removed 2 stored mails\n');
  expect(await run('redact', 'Lovelace, Ada')).toMatch(/Redacted 2 mails.*found as: Ada Lovelace/s);
  expect(await run('block', 'add', 'bob@example.org')).toMatch(/^0 /);
  expect(await run('moderation')).toMatch(
    /blocked bob@example.org on all lists.*redacted 2 mails.*removed 2.*unhid 1.*hid 2/s,
  );
  expect(await site.find('lovelace')).toEqual([]);
  expect(await shown()).toEqual(['port-0', 'port-1']);
}, 120_000);

test('a sender can be blocked on a list that has no mail yet', async () => {
  await setList(site.store, 'dev', { address: 'dev@example.org' });
  const ask = await moderator();
  expect(await ask('blocks/@shop.example.org?list=dev', undefined, 'PUT')).toMatchObject({ list: 'dev' });
  await new Promise((resolve) => setTimeout(resolve, 2));
  await deliver('ad', { from: 'seller@shop.example.org' });
  await deliver('fine');
  expect(await shown()).toEqual(['fine']);
});

test('many mails are hidden in portions, under one entry that brings them all back', async () => {
  const count = MAILS_PER_TRANSACTION + 1;
  await site.add(Array.from({ length: count }, (_, at) => mail({ id: id(at), subject: `Watches ${at}` })));
  const write = jest.spyOn(site.store, 'write');
  const { entry } = await hideMail(site.store, await findMatches(site.store, { q: 'watches' }), by);
  expect(write.mock.calls.length).toBeGreaterThan(1);
  write.mockRestore();
  expect(await shown()).toEqual([]);
  expect((await readModerations(site.store.read, 'max', { limit: 9 })).items).toMatchObject([
    { entry, mailCount: count },
  ]);
  await unhideMail(site.store, { entry }, by);
  expect(await shown()).toHaveLength(count);
});

test('an export of all copies leaves out held mail that is not indexed yet', async () => {
  await deliver('ad', {}, { 'X-Spam-Flag': 'YES' });
  await deliver('fine');
  const ids = [];
  for await (const entry of (await exportMbox(site.store, {}, true)).entries)
    ids.push(/^Message-ID: <(.*)>/m.exec(entry.toString())[1]);
  expect(ids).toEqual([id('fine')]);
  await index();
});
