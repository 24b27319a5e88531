import fc from 'fast-check';
import { restoreArchive } from '../../src/archive/admin/backup.ts';
import { finishThreads } from '../../src/archive/index/catch-up.ts';
import { indexParsedMail } from '../../src/archive/index/index-mail.ts';
import { importBatches } from '../../src/archive/ingest/import.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { HISTORY, inTransaction } from '../../src/archive/transaction.ts';
import { emptyArchive, openArchive, useArchive } from '../support/archive.ts';
import { patchtrail } from '../support/cli.ts';
import { series } from '../support/mail.ts';

const archive = useArchive();
const [V1, V2, V3] = [1, 2, 3].map((version) => series('port', { version }));
const states = async () =>
  (await archive.records()).map(({ messageId, state, series }) => [messageId, state, series]);

/** Commits old mail as an import does that is then killed. */
const importPart = (mails) =>
  inTransaction(
    archive.store,
    async (tx) => {
      const first = (await archive.store.lastSerial(tx.db, 'raw_mails')) + 1;
      const given = mails.map((raw, at) => ({ id: first + at, raw, size: raw.length, received: tx.now }));
      const results: any[] = await extract(given, tx.fullText.form);
      const rows = given.map(({ id, size, received }, at) => ({
        size,
        received,
        sha256: Buffer.from(String(id)),
        compressed: results[at].compressed,
      }));
      await tx.db.insertInto('raw_mails').values(rows).execute();
      await tx.db
        .insertInto('receipts')
        .values(given.map(({ id }) => ({ raw: id, list: 'dev', origin: 'test' })))
        .execute();
      await indexParsedMail(
        tx,
        results.map((result) => ({ ...result, isNews: false })),
        true,
      );
    },
    HISTORY,
  );

test('the next command settles what a killed import left', async () => {
  await importPart([...V1, ...V2]);
  expect(await archive.find('state:superseded')).toEqual([]);
  const { stdout } = await patchtrail(['queue', '--json'], { env: archive.settings });
  expect(JSON.parse(stdout)).toMatchObject({ key: 'port-v2-0@example.org', previous: 'port-0@example.org' });
  expect(await archive.events()).toEqual([]);
});

test('an import whose source fails settles the mail that it has taken', async () => {
  async function* failing() {
    const mails = [...V1, ...V2].map((raw, at) => ({
      raw,
      size: raw.length,
      origin: 'test',
      position: at + 1,
    }));
    yield { mails, skipped: [], position: mails.length };
    throw new Error('the server went away');
  }
  const options = { list: 'dev', timingOf: () => ({ isNews: false }) };
  await expect(importBatches(archive.store, extract, failing(), options)).rejects.toThrow('went away');
  expect(await archive.find('state:superseded')).toHaveLength(V1.length);
});

test('news settles history first, and tells only of what it changes itself', async () => {
  await importPart([...V1, ...V2]);
  await archive.add(V3, 'dev', true);
  const superseded = (await archive.events()).filter(({ type }) => type === 'series.superseded');
  expect(superseded.map(({ data }) => data.messageId)).toEqual(['port-v2-0@example.org']);
});

test('settling once at the end gives what settling each commit gives', async () => {
  const mails = [...V1, ...V2, ...V3, ...series('ring', { count: 3 })];
  await archive.add(mails);
  const expected = await states();
  const shuffled = fc.shuffledSubarray(mails, { minLength: mails.length });
  const property = fc.asyncProperty(
    shuffled,
    fc.nat(5),
    fc.integer({ min: 1, max: 5 }),
    async (order, settled, size) => {
      await emptyArchive(archive.store);
      await archive.add(order.slice(0, settled));
      for (let at = settled; at < order.length; at += size) await importPart(order.slice(at, at + size));
      await finishThreads(archive.store);
      expect(await states()).toEqual(expected);
    },
  );
  await fc.assert(property, { seed: 22, numRuns: 25 });
});

test('a command does not wait for a writer that has yet to settle', async () => {
  await importPart([...V1, ...V2]);
  const search = () => patchtrail(['search', 'port'], { env: archive.settings });
  expect(await archive.store.write(search)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('port'),
  });
  expect(await archive.find('state:superseded')).toEqual([]);
});

test('a backup that was taken during an import is settled when it is restored', async () => {
  await importPart([...V1, ...V2]);
  const target = await openArchive();
  await restoreArchive(archive.store, target.store, extract);
  expect(await target.find('state:superseded')).toHaveLength(V1.length);
  await target.close();
});
