import fc from 'fast-check';
import { sql } from 'kysely';
import { inTransaction } from '../../src/archive/transaction.ts';
import { acceptMails, prepareMails } from '../../src/archive/ingest/accept.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { indexAllPending } from '../../src/archive/index/pipeline.ts';
import { retrySetAside } from '../../src/archive/admin/reindex.ts';
import { expireEvents } from '../../src/archive/events/retention.ts';
import { replayEvents } from '../../src/archive/notifications/replay.ts';
import { addWebhook, listWebhooks } from '../../src/archive/notifications/webhooks.ts';
import { loadDue } from '../../src/store/events/outbox.ts';
import { setAside, takePending } from '../../src/store/ingest/pending.ts';
import { openArchive, useArchive } from '../support/archive.ts';
import { diff, mail, patchBody, series } from '../support/mail.ts';

const archive = useArchive();
const live = (mails, list = 'dev') => archive.add(mails, list, true);
const label = ({ type, data }) => `${type} ${data.messageId.split('@')[0]}`;
const log = async (pattern = /./) => (await archive.events()).map(label).filter((line) => pattern.test(line));
const review = (id, parent) =>
  mail({
    id,
    subject: 'Re: it',
    from: 'Bo <bo@example.org>',
    parents: [parent],
    body: 'Reviewed-by: Bo <bo@example.org>\n',
  });

async function withWebhook(fields) {
  const { id } = await addWebhook(archive.store, { url: 'https://ci.example.org/', ...fields });
  const waiting = async () => {
    const due = (await loadDue(archive.store.read, id, Number.MAX_SAFE_INTEGER, 1000)).map(
      ({ event }) => event,
    );
    return (await archive.events()).filter((event) => due.includes(event.id)).map(label);
  };
  return { id, waiting };
}

test('a series is reported with all that CI needs', async () => {
  await live(series('port'));
  expect(await log()).toEqual([
    'message.received port-0',
    'message.received port-1',
    'patch.received port-1',
    'message.received port-2',
    'patch.received port-2',
    'series.completed port-0',
  ]);
  const ada = { name: 'Ada Lovelace', email: 'ada@example.org' };
  expect((await archive.events()).at(-1).data).toMatchObject({
    title: 'port: rework the driver',
    author: ada,
    signedOffBy: [ada],
    files: [{ path: 'src/port-1.c', added: 1, removed: 1 }, { path: 'src/port-2.c' }],
    series: { key: 'port-0@example.org', complete: true, total: 2 },
    patches: [{ messageId: 'port-1@example.org' }, { messageId: 'port-2@example.org' }],
  });
});

test('a series completes once and each mail is received once, however the parts arrive or repeat', async () => {
  const mails = series('port', { count: 3 });
  const copies = series('port', { count: 3, headers: { Received: 'by another path' } });
  const arrivals = fc.shuffledSubarray([...mails, ...copies, ...mails], { minLength: 12 });
  await fc.assert(
    fc.asyncProperty(arrivals, fc.integer({ min: 1, max: 4 }), async (order, size) => {
      const fresh = await openArchive();
      for (let at = 0; at < order.length; at += size)
        await fresh.add(order.slice(at, at + size), `list${at % 3}`, true);
      const types = (await fresh.events()).map(({ type }) => type).sort();
      await fresh.close();
      expect(types).toEqual([
        ...Array(4).fill('message.received'),
        ...Array(3).fill('patch.received'),
        'series.completed',
      ]);
    }),
    { seed: 5, numRuns: 15 },
  );
});

test('an import is silent, and so are live copies of what it brought', async () => {
  const [cover, ...patches] = series('port');
  await archive.add([...patches, review('r@example.org', 'port-1@example.org')]);
  await live(series('port', { headers: { Received: 'again' } }).slice(1));
  await live(patches, 'other');
  expect(await log()).toEqual([]);
  await live([cover]);
  expect(await log()).toEqual(['message.received port-0']);
});

test('old mail in a batch with new mail stays silent', async () => {
  const received = [
    ...series('port'),
    ...series('port', { version: 2 }),
    mail({ id: 'new@example.org' }),
  ].map((raw, at) => ({
    raw,
    size: raw.length,
    origin: 'test',
    lists: ['dev'],
    isNews: at === 6,
  }));
  const prepared = await prepareMails(archive.store.read, received);
  await inTransaction(archive.store, (tx) => acceptMails(tx, prepared));
  await indexAllPending(archive.store, extract);
  expect(await log()).toEqual(['message.received new']);
});

test('a live patch completes a series that an import began', async () => {
  const mails = series('port');
  await archive.add(mails.slice(0, 2));
  await live(mails.slice(2));
  expect(await log(/series/)).toEqual(['series.completed port-0']);
});

test('a revision supersedes its series once, and changes the state of each patch', async () => {
  await archive.add(series('port'));
  for (const version of [2, 3]) for (const each of series('port', { version })) await live([each]);
  expect(await log(/superseded|state/)).toEqual([
    'patch.state_changed port-1',
    'patch.state_changed port-2',
    'series.superseded port-0',
    'patch.state_changed port-v2-1',
    'patch.state_changed port-v2-2',
    'series.superseded port-v2-0',
  ]);
  const first = async (type) => (await archive.events()).find((event) => event.type === type).data;
  expect(await first('series.superseded')).toMatchObject({ supersededBy: 'port-v2-0@example.org' });
  expect(await first('patch.state_changed')).toMatchObject({
    state: 'superseded',
    previousState: 'new',
    by: null,
  });
});

test('a review of the cover is added to each patch once', async () => {
  await archive.add(series('port'));
  await live([review('r1@example.org', 'port-0@example.org')]);
  await live([review('r2@example.org', 'port-1@example.org')]);
  expect(await log(/review/)).toEqual(['review.added port-1', 'review.added port-2']);
  expect((await archive.events())[1].data.review).toMatchObject({
    key: 'Reviewed-by',
    source: 'r1@example.org',
  });
});

test('a change that is rolled back leaves no event', async () => {
  const failing = {
    ...archive.store,
    isOutage: () => true,
    write: (work) =>
      archive.store.write(async (...writing) => {
        await work(...writing);
        throw new Error('the disk is full');
      }),
  };
  const prepared = await prepareMails(
    archive.store.read,
    series('port').map((raw) => ({ raw, size: raw.length, origin: 'test', lists: ['dev'], isNews: true })),
  );
  await inTransaction(archive.store, (tx) => acceptMails(tx, prepared));
  await expect(indexAllPending(failing, extract)).rejects.toThrow('the disk is full');
  expect(await log()).toEqual([]);
  await indexAllPending(archive.store, extract);
  expect(await log()).toHaveLength(6);
});

test.each([
  ['NOT file:port-2.c', ['other-0']],
  ['file:src/ AND NOT subject:RFC', ['port-0']],
  ['file:port-1.c file:port-2.c', ['port-0']],
  ['NOT (file:port-1.c OR file:other-2.c)', []],
])('each term of %s is judged on the whole series', async (query, keys) => {
  const { waiting } = await withWebhook({ events: ['series.completed'], query });
  const [draftCover] = series('other', { tags: 'RFC PATCH' });
  await live([...series('port'), draftCover, ...series('other').slice(1)]);
  expect(await waiting()).toEqual(keys.map((key) => `series.completed ${key}`));
});

test('a webhook gets its types, and a series when one of its mails matches', async () => {
  const { waiting } = await withWebhook({
    events: ['patch.received', 'series.completed'],
    query: 'file:port-2.c AND NOT subject:RFC',
  });
  const draft = mail({
    id: 'draft@example.org',
    subject: '[RFC PATCH] try it',
    body: patchBody(diff('src/port-2.c', 'a', 'b')),
  });
  await live([...series('port'), ...series('other'), draft]);
  expect(await waiting()).toEqual(['patch.received port-2', 'series.completed port-0']);
});

test('a webhook for the second list of a cross-post gets it when it arrives there', async () => {
  const { waiting } = await withWebhook({ events: ['series.completed'], query: 'list:second' });
  await live(series('port'), 'first');
  expect(await waiting()).toEqual([]);
  await live(series('port', { headers: { 'List-Id': '<second.example.org>' } }), 'second');
  expect(await waiting()).toEqual(['series.completed port-0']);
});

test('a replay schedules what came before the webhook', async () => {
  await live(series('port'));
  const { id, waiting } = await withWebhook({ events: ['patch.received'] });
  expect(await replayEvents(archive.store, id, { since: '2999-01-01T00:00:00+02:00' })).toBe(0);
  expect(await replayEvents(archive.store, id, { since: '2020' })).toBe(2);
  expect(await replayEvents(archive.store, id, { event: 1 })).toBe(1);
  expect(await waiting()).toEqual([
    'message.received port-0',
    'patch.received port-1',
    'patch.received port-2',
  ]);
  await expect(replayEvents(archive.store, id, { since: 'soon' })).rejects.toThrow(
    /expected a time.*got "soon"/,
  );
  await expect(replayEvents(archive.store, id, { since: '2024-02-31T00:00:00Z' })).rejects.toThrow(
    'expected a time',
  );
  await expect(replayEvents(archive.store, id, { event: 99 })).rejects.toThrow('no event 99');
  await expect(replayEvents(archive.store, id, {})).rejects.toThrow('exactly one');
});

test.each(['in the parser', 'in the database'])(
  'a query that fails %s harms only its own webhook',
  async (where) => {
    const broken = await withWebhook({ query: 'driver' });
    const other = await withWebhook({});
    if (where === 'in the parser')
      await archive.store.write((db) =>
        db.updateTable('webhooks').set({ query: 'is:gone' }).where('id', '=', broken.id).execute(),
      );
    else {
      const { write } = archive.store;
      const matching = () => sql`(select id from nowhere)`;
      archive.store.write = (work) => write((db, fullText) => work(db, { ...fullText, matching }));
    }
    expect(await live([mail({ id: 'a@example.org' })])).toMatchObject({ new: 1, setAside: 0 });
    expect(await other.waiting()).toEqual(['message.received a']);
    expect((await listWebhooks(archive.store.read))[0]).toMatchObject({
      pending: 0,
      failed: 1,
      lastError: expect.stringContaining('cannot evaluate the query'),
    });
  },
);

test.each([
  [true, ['message.received a']],
  [false, []],
])('a retry logs the events of a mail that was set aside (live: %s)', async (isNews, events) => {
  const raw = mail({ id: 'a@example.org' });
  const prepared = await prepareMails(archive.store.read, [
    { raw, size: raw.length, origin: 'test', lists: ['dev'], isNews },
  ]);
  await inTransaction(archive.store, async (tx) => {
    const [batch] = (await acceptMails(tx, prepared)).pending;
    const taken = await takePending(tx.db, [batch]);
    await setAside(tx.db, [{ raw: batch, reason: 'too slow', ...taken.get(batch) }]);
  });
  await retrySetAside(archive.store, extract);
  expect([await archive.find(''), await log()]).toEqual([['a@example.org'], events]);
});

test('old events go, except those that wait; no id and no single event comes again', async () => {
  const { waiting } = await withWebhook({ events: ['patch.received'] });
  await live([...series('port'), mail({ id: 'a@example.org' })]);
  const before = await archive.events();
  expect(await expireEvents(archive.store, Date.now() - 3_600_000)).toBe(0);
  expect(await expireEvents(archive.store, Date.now() + 1)).toBe(before.length - 2);
  expect(await log()).toEqual(['patch.received port-1', 'patch.received port-2']);
  expect(await waiting()).toHaveLength(2);

  await archive.store.write((db) => db.updateTable('outbox').set({ status: 'delivered' }).execute());
  await expireEvents(archive.store, Date.now() + 1);
  expect(await archive.store.read.selectFrom('outbox').selectAll().execute()).toEqual([]);
  const [{ id: about, once }] = await archive.store.read
    .selectFrom('events')
    .innerJoin('messages', 'messages.message_id', 'events.message_id')
    .select(['messages.id', 'once'])
    .execute();
  await inTransaction(archive.store, async (tx) =>
    tx.report([{ type: 'completed', series: about, patch: once.split(' ')[1] }]),
  );
  await live([mail({ id: 'b@example.org' })]);
  expect(await log()).toEqual(['message.received b']);
  expect((await archive.events())[0].id).toBeGreaterThan(before.at(-1).id);
});
