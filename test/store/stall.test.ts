import { createStallCheck } from '../../src/archive/admin/stall.ts';
import { Outage } from '../../src/store/dialect/dialect.ts';
import { saveMailbox } from '../../src/store/ingest/sources.ts';
import { addPending, takePending } from '../../src/store/ingest/pending.ts';
import { writeMeta } from '../../src/store/meta.ts';
import { useArchive } from '../support/archive.ts';

const archive = useArchive();
const write = (work) => archive.store.write(work);
const isStalled = (store = archive.store) => createStallCheck(store, 3600, 0)();
const arrive = (...ids) =>
  write((db) =>
    addPending(
      db,
      ids.map((raw) => ({ raw, isNews: false })),
    ),
  );
const letHoursPass = () => write((db) => writeMeta(db, 'backlog-moved-at', String(Date.now() - 7_200_000)));

test('a backlog is stalled only while nothing leaves it', async () => {
  archive.isDamaged('its pending copies are made up');
  await letHoursPass();
  expect(await isStalled()).toBe(false);
  await arrive(1, 2);
  expect(await isStalled()).toBe(false);
  await letHoursPass();
  await arrive(3);
  expect(await isStalled()).toBe(true);
  await write((db) => takePending(db, [1]));
  expect(await isStalled()).toBe(false);
});

test('an archive that takes no write is stalled, and one that is busy is not', async () => {
  expect(await isStalled({ ...archive.store, write: () => Promise.reject(new Outage('full')) })).toBe(true);
  expect(await isStalled({ ...archive.store, write: () => new Promise(() => {}) })).toBe(false);
});

test('a poller that cannot store mail is a stall, and one that cannot log in is not', async () => {
  await write((db) => saveMailbox(db, 'inbox', { error: 'wrong password' }));
  expect(await isStalled()).toBe(false);
  await write((db) => saveMailbox(db, 'inbox', { error: 'the disk is full', cannot_store: 1 }));
  expect(await isStalled()).toBe(true);
});
