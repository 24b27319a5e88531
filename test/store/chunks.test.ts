import fc from 'fast-check';
import { inChunks, insertMissingRows, insertRows } from '../../src/store/chunks.ts';
import { useArchive } from '../support/archive.ts';

const archive = useArchive();

test('any number of rows is inserted once, and any number of values finds just its rows', async () => {
  archive.isDamaged('its series have no mail');
  await fc.assert(
    fc.asyncProperty(fc.nat(300), fc.uniqueArray(fc.nat(300), { maxLength: 70 }), (count, wanted) =>
      archive.store.write(async (db) => {
        await db.deleteFrom('series').execute();
        const shape = { version: 1, present: 1, complete: 1, fingerprint: '{}' };
        const rows = Array.from({ length: count }, (_, id) => ({
          id,
          ...shape,
          ...(id % 2 && { total: id }),
        }));
        await insertRows(db, 'series', rows.slice(0, 2) as never);
        await insertMissingRows(db, 'series', [...rows, ...rows.slice(0, 3)] as never);
        const found = await inChunks(wanted, (chunk) =>
          db.selectFrom('series').select(['id', 'total']).where('id', 'in', chunk).orderBy('id'),
        );
        const present = wanted.filter((id) => id < count).sort((a, b) => a - b);
        expect(found).toEqual(present.map((id) => ({ id, total: id % 2 ? id : null })));
      }),
    ),
    { seed: 1, numRuns: 20 },
  );
});

test('a row whose key is taken fails the insert, unless it was to be inserted only if missing', async () => {
  const add = (insert, created) =>
    archive.store.write((db) => insert(db, 'tombstones', [{ sha256: 'a', created }]));
  await add(insertRows, 1);
  await expect(add(insertRows, 2)).rejects.toThrow(/unique/i);
  await add(insertMissingRows, 3);
  expect(await archive.store.read.selectFrom('tombstones').select('created').execute()).toEqual([
    { created: 1 },
  ]);
});
