import { fileSource } from '../../src/sources/files/file-source.ts';
import { inTransaction } from '../../src/archive/transaction.ts';
import { readFileSync } from 'node:fs';
import { sql } from 'kysely';
import { acceptMails, prepareMails } from '../../src/archive/ingest/accept.ts';
import { restoreArchive } from '../../src/archive/admin/backup.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { importMail } from '../../src/archive/ingest/import.ts';
import { describePerson } from '../../src/archive/read/people.ts';
import { reindex, retrySetAside } from '../../src/archive/admin/reindex.ts';
import { removeMail } from '../../src/archive/admin/remove.ts';
import { readStatus } from '../../src/archive/admin/status.ts';
import { addWebhook } from '../../src/archive/notifications/webhooks.ts';
import { triage } from '../../src/archive/tracking/triage.ts';
import { writeMeta } from '../../src/store/meta.ts';
import { findOtherCopies } from '../../src/store/ingest/raw-mails.ts';
import { TABLES } from '../../src/store/tables.ts';
import { openArchive } from '../support/archive.ts';
import { fillEveryTable } from '../support/full-archive.ts';
import { useProject } from '../support/landing.ts';
import { mail, series, TOO_DEEP } from '../support/mail.ts';

const archive = useProject();
const dump = async ({ store }) => {
  const tables = {};
  for (const table of TABLES.keys()) {
    const rows = await store.read.selectFrom(table).selectAll().execute();
    tables[table] = rows.map((row) => JSON.stringify(row)).sort((a, b) => (a < b ? -1 : 1));
  }
  return tables;
};

async function storeUnindexed(raw) {
  const received = { raw, size: raw.length, origin: 'test', lists: ['dev'], isNews: false };
  const prepared = await prepareMails(archive.store.read, [received]);
  return (await inTransaction(archive.store, (tx) => acceptMails(tx, prepared))).mails[0].raw;
}

test('an export of all copies takes in mail that waits to be indexed', async () => {
  await archive.add([mail({ id: 'a@example.org' })]);
  const waiting = await storeUnindexed(mail({ id: 'b@example.org' }));
  expect(await findOtherCopies(archive.store.read, [], { list: 'dev' })).toEqual([waiting]);
  expect(await findOtherCopies(archive.store.read, [], { list: 'other' })).toEqual([]);
});

describe('reindex', () => {
  test('mends derived rows, keeps states, checks and landings, and logs no events', async () => {
    await fillEveryTable(archive);
    const [records, events] = [await archive.records(), await archive.events()];
    await archive.store.write(async (db) => {
      for (const table of ['revisions', 'reviews', 'credits']) await db.deleteFrom(table).execute();
      await sql`delete from search`.execute(db);
    });
    await reindex(archive.store, extract);
    expect(await archive.records()).toEqual(records);
    expect(await archive.events()).toEqual(events);
    expect(await archive.find('tbl_size signed-off-by:ada')).toHaveLength(5);
  });

  test('counts the mail that a killed run left waiting', async () => {
    const last = await storeUnindexed(mail({ id: 'a@example.org' }));
    await archive.store.write((db) => writeMeta(db, 'reindex-after', String(last)));
    expect(await reindex(archive.store, extract)).toBe(1);
  });

  test('leaves the archive whole when it is interrupted, and resumes from there', async () => {
    await archive.add(Array.from({ length: 1700 }, (_, at) => mail({ id: `m${at}@example.org` })));
    const breakOff = (mails) => {
      if (mails === 800) throw new Error('killed');
    };
    await expect(reindex(archive.store, extract, breakOff)).rejects.toThrow('killed');
    expect(await readStatus(archive.store.read)).toMatchObject({ messages: 1700, reindexing: true });
    expect(await reindex(archive.store, extract)).toBe(900);
    expect(await readStatus(archive.store.read)).toMatchObject({
      messages: 1700,
      reindexing: false,
      backlog: 0,
    });
  });
});

test('mail that was set aside by a passing fault is indexed by a retry', async () => {
  const raw = mail({ id: 'a@example.org' });
  const failing = () => Promise.reject(new Error('out of memory'));
  await importMail(archive.store, failing, fileSource([{ raw, size: raw.length, origin: 'test' }]), {
    list: 'dev',
    isNews: false,
  });
  await archive.add([mail({ id: 'deep@example.org', ...TOO_DEEP })]);
  expect(await retrySetAside(archive.store, extract)).toBe(2);
  expect(await archive.find('')).toEqual(['a@example.org']);
  expect((await readStatus(archive.store.read)).setAside.count).toBe(1);
});

describe('remove', () => {
  const regretted = (headers = {}) =>
    mail({
      id: 'oops@example.org',
      from: 'Zebulon Quirk <zquirk@example.org>',
      subject: 'Re: [PATCH v1 1/2] port',
      parents: ['port-0@example.org', 'port-1@example.org'],
      headers,
      body: 'Xylophone.\n\nAcked-by: Zebulon Quirk <zquirk@example.org>\n',
    });

  test('leaves no trace of a mail, and no copy of it comes back', async () => {
    await addWebhook(archive.store, { url: 'https://ci.example.org/' });
    await archive.add(series('port'));
    const before = await archive.records();
    await archive.add([regretted(), regretted({ Received: 'elsewhere' })], 'dev', true);
    expect(await removeMail(archive.store, ['<oops@example.org>'])).toBe(2);
    await archive.store.scrub();
    expect(await archive.add([regretted(), regretted({ Received: 'a third way' })])).toMatchObject({
      removed: 2,
      new: 0,
    });

    expect(await archive.records()).toEqual(before);
    expect(await archive.find('xylophone OR acked-by:zquirk')).toEqual([]);
    expect(await describePerson(archive.store, { email: 'zquirk@example.org' })).toBeNull();
    const tables: any = await dump(archive);
    expect([tables.raw_mails.length, tables.outbox.length]).toEqual([3, 0]);
    const { PATCHTRAIL_DATA: folder, DATABASE_URL } = archive.settings;
    const files = !DATABASE_URL
      ? ['', '-wal'].map((end) => readFileSync(`${folder}/archive.sqlite${end}`, 'latin1'))
      : [];
    expect([JSON.stringify(tables), ...files].join()).not.toMatch(/ylophone|quirk|oops@/i);
  });

  test.each([0, 1, 2, 3, 4, 5])('of mail %i gives the archive that never had it', async (at) => {
    const mails = [...series('port'), ...series('port', { version: 2 })];
    const never = await openArchive('sqlite');
    await never.add(mails.toSpliced(at, 1));
    await archive.add(mails);
    await removeMail(archive.store, [/^Message-ID: (.*)/m.exec(mails[at].toString())[1]]);
    expect(await archive.records()).toEqual(await never.records());
    await never.close();
  });

  test('covers mail with no Message-ID and mail that was set aside', async () => {
    const nameless = (headers) => mail({ id: null, headers });
    const deep = mail({ id: 'deep@example.org', ...TOO_DEEP });
    await archive.add([nameless({}), deep]);
    const { setAside } = await readStatus(archive.store.read);
    await removeMail(archive.store, await archive.find(''), { setAside: [setAside.latest[0].raw] });
    await archive.add([
      nameless({ Received: 'again' }),
      Buffer.from(deep.toString().replaceAll('\n', '\r\n')),
    ]);
    expect(await dump(archive)).toMatchObject({ raw_mails: [], messages: [], set_aside: [] });
  });

  test.each([true, false])(
    'erases copies that wait or were set aside (one is shown: %s)',
    async (isShown) => {
      await archive.add([...(isShown ? [regretted()] : []), mail({ id: 'oops@example.org', ...TOO_DEEP })]);
      await storeUnindexed(regretted({ Received: 'elsewhere' }));
      expect(await removeMail(archive.store, ['oops@example.org'])).toBe(isShown ? 3 : 2);
      expect(await dump(archive)).toMatchObject({ raw_mails: [], pending: [], set_aside: [] });
      expect(await archive.add([regretted()])).toMatchObject({ removed: 1 });
    },
  );

  test('of a mail that a reindex set aside takes its rows along', async () => {
    await archive.add([regretted()]);
    await reindex(archive.store, () => Promise.reject(new Error('out of memory')));
    const { setAside } = await readStatus(archive.store.read);
    await removeMail(archive.store, [], { setAside: [setAside.latest[0].raw] });
    expect(await dump(archive)).toMatchObject({ raw_mails: [], messages: [], facts: [] });
  });

  test('can be repeated', async () => {
    await archive.add([regretted()]);
    expect(await removeMail(archive.store, ['oops@example.org', '<oops@example.org>'])).toBe(1);
    expect(await removeMail(archive.store, ['oops@example.org'])).toBe(0);
  });

  test('erases nothing when one of the mails is unknown', async () => {
    await archive.add([regretted()]);
    await expect(removeMail(archive.store, ['oops@example.org', 'typo@example.org'])).rejects.toThrow(
      '<typo@example.org>',
    );
    expect(await archive.find('')).toEqual(['oops@example.org']);
  });
});

test.each(['sqlite', 'postgres'])('a copy in %s has every row, and goes on from there', async (database) => {
  await fillEveryTable(archive);
  // More rows with one value than a page holds.
  const waiting = Array.from({ length: 2500 }, (_, at) => ({
    webhook: 1,
    event: 1e6 + at,
    status: 'failed',
    tries: 1,
    due: 0,
  }));
  await archive.store.write((db) => db.insertInto('outbox').values(waiting).execute());
  const copy = await openArchive(database);
  for (const each of [archive, copy]) each.isDamaged('its deliveries are of made-up events');
  try {
    await restoreArchive(archive.store, copy.store, extract);
    const tables = await dump(archive);
    expect(Object.keys(tables).filter((table) => tables[table].length === 0)).toEqual([
      'leases',
      'pending',
      'unassembled',
      'unsettled',
      'unmatched',
    ]);
    const copied = await dump(copy);
    // A restore ends the sessions, and skips the ids that may have been given out since.
    const [meta, patchwork_ids] = ['meta', 'patchwork_ids'].map((table) =>
      expect.arrayContaining(tables[table].filter((row) => !JSON.stringify(row).includes('edition'))),
    );
    // What was yet to be done may have been done since the backup.
    const mailed_links = tables.mailed_links.map((row) => row.replace(/"due":\d+/, '"due":null'));
    expect(copied).toEqual({
      ...tables,
      meta,
      patchwork_ids,
      mailed_links,
      sessions: [],
      unread_replies: [],
    });
    expect(await copy.find('tbl_size')).toEqual(await archive.find('tbl_size'));

    await copy.add([mail({ id: 'later@example.org' })], 'dev', true);
    await triage(copy.store, [{ messageId: 'port-1@example.org', wholeSeries: false }], {
      state: 'new',
      note: null,
      by: 'max',
    });
    expect((await copy.events()).slice(-2)).toMatchObject([
      { type: 'message.received' },
      { type: 'patch.state_changed' },
    ]);
    await expect(restoreArchive(archive.store, copy.store, extract)).rejects.toThrow('not empty');
  } finally {
    await copy.close();
  }
});

test.each(['sqlite', 'postgres'])(
  'a copy in %s does not reuse the id of a removed event',
  async (database) => {
    await archive.add([mail({ id: 'gone@example.org' })], 'dev', true);
    const [seen] = await archive.events();
    await removeMail(archive.store, ['gone@example.org']);
    const copy = await openArchive(database);
    try {
      await restoreArchive(archive.store, copy.store, extract);
      await copy.add([mail({ id: 'later@example.org' })], 'dev', true);
      expect((await copy.events())[0].id).toBeGreaterThan(seen.id);
    } finally {
      await copy.close();
    }
  },
);

test('a copy sets a mail aside whose stored bytes are damaged', async () => {
  await archive.add([mail({ id: 'a@example.org' })]);
  await archive.store.write((db) =>
    db
      .updateTable('raw_mails')
      .set({ compressed: Buffer.alloc(40) })
      .execute(),
  );
  const copy = await openArchive('sqlite');
  for (const each of [archive, copy]) each.isDamaged('its mail cannot be read again');
  try {
    await restoreArchive(archive.store, copy.store, extract);
    expect((await readStatus(copy.store.read)).setAside.count).toBe(1);
  } finally {
    await copy.close();
  }
});
