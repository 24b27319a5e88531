import fc from 'fast-check';
import { inChunks, insertRows } from '../../src/store/chunks.ts';
import { useArchive } from '../support/archive.ts';

const archive = useArchive();

test('any number of rows is inserted once, and any number of values finds just its rows', async () => {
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
        await insertRows(db, 'series', [...rows, ...rows.slice(0, 3)] as never);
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
