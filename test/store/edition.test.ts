import { PROBED_AT_KEY, readEdition } from '../../src/store/dialect/edition.ts';
import { saveLease } from '../../src/store/leases.ts';
import { readMeta, writeMeta } from '../../src/store/meta.ts';
import { useArchive } from '../support/archive.ts';

const archive = useArchive();

test.each([
  ['any write', true, (db) => writeMeta(db, 'note', 'x')],
  ['a read', false, (db) => readMeta(db, 'format')],
  ['a lease', false, (db) => saveLease(db, { name: 'job', holder: 'me', expires: 1 })],
  ['the health check', false, (db) => writeMeta(db, PROBED_AT_KEY, '1')],
  ['a failure', false, (db) => writeMeta(db, 'note', 'x').then(() => Promise.reject(new Error('no')))],
])('%s starts a new edition: %s', async (name, isNew, work) => {
  const { store } = archive;
  const before = await readEdition(store.read);
  const [{ status }] = await Promise.allSettled([store.write(work)]);
  expect(status).toBe(name === 'a failure' ? 'rejected' : 'fulfilled');
  expect((await readEdition(store.read)) !== before).toBe(isNew);
});
