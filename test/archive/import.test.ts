import { readStatus } from '../../src/archive/admin/status.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { importBatches } from '../../src/archive/ingest/import.ts';
import { Outage } from '../../src/store/dialect/dialect.ts';
import { useArchive } from '../support/archive.ts';
import { mail } from '../support/mail.ts';

const archive = useArchive();

/** Imports a batch for each list of names, and notes the positions that were committed. */
function importNames(batches, { store = archive.store, extractor = extract as any, committed = [] } = {}) {
  async function* read() {
    for (const [at, names] of batches.entries()) {
      const raws = names.map((name) => mail({ id: `${name}@example.org` }));
      const mails = raws.map((raw) => ({ raw, size: raw.length, origin: 'test', position: at + 1 }));
      yield { mails, skipped: [], position: at + 1 };
    }
  }
  const saveCursor = async (_, { position }) => void committed.push(position);
  return importBatches(store, extractor, read(), {
    list: 'dev',
    timingOf: () => ({ isNews: false }),
    saveCursor,
  });
}

test('a batch is stored and indexed in one commit, in its turn, and a repeated mail counts once', async () => {
  let writes = 0;
  const store = { ...archive.store, write: (work) => (writes++, archive.store.write(work)) };
  const committed = [];
  const counts = await importNames([['a', 'b', 'a'], ['b'], ['c']], { store, committed });
  expect(counts).toMatchObject({ read: 5, new: 3, duplicate: 2 });
  // One more settles the discussions of all batches.
  expect({ writes, committed }).toEqual({ writes: 4, committed: [1, 2, 3] });
  expect(await archive.find('')).toHaveLength(3);
});

test('no batch is committed after one that failed', async () => {
  let writes = 0;
  const write = (work) =>
    ++writes === 2 ? Promise.reject(new Outage('the disk is full')) : archive.store.write(work);
  await expect(importNames([['a'], ['b'], ['c']], { store: { ...archive.store, write } })).rejects.toThrow(
    'full',
  );
  expect(await archive.find('')).toEqual(['a@example.org']);
});

test('a mail whose rows cannot be written is kept and set aside, and the rest of its batch is indexed', async () => {
  const extractor = async (...args) =>
    (await (extract as any)(...args)).map((each) =>
      each.facts.messageId === 'b@example.org' ? { ...each, text: null } : each,
    );
  expect(await importNames([['a', 'b', 'c']], { extractor })).toMatchObject({ new: 2, setAside: 1 });
  expect(await readStatus(archive.store.read)).toMatchObject({ messages: 2, backlog: 0 });
});

test('mail is kept, and waits to be indexed, when no parser can be started', async () => {
  const extractor = () => Promise.reject(new Outage('cannot start a child process'));
  await expect(importNames([['a', 'b']], { extractor })).rejects.toThrow('cannot start');
  expect(await readStatus(archive.store.read)).toMatchObject({ messages: 0, backlog: 2 });
});

test('a mail that another list has already keeps its place among the new mail of its batch', async () => {
  const [first, second] = ['a', 'b'].map((name) =>
    mail({
      id: `${name}@example.org`,
      subject: `[PATCH] Change ${name}`,
      body: `--- a/${name}\n+++ b/${name}\n@@ -1 +1 @@\n-old\n+new\n`,
    }),
  );
  await archive.add([first], 'dev', true);
  await archive.add([first, second], 'ops', true);
  const created = await archive.store.read
    .selectFrom('patchwork_events')
    .select('message_id')
    .where('list', '=', 'ops')
    .where('category', '=', 'patch-created')
    .orderBy('id')
    .execute();
  expect(created.map(({ message_id }) => message_id)).toEqual(['a@example.org', 'b@example.org']);
});

test('mail that another list has already makes no other mail be parsed twice, and no batch larger', async () => {
  await archive.add([mail({ id: 'e@example.org' })], 'ops');
  const sizes = [];
  const extractor = (mails, form) => (sizes.push(mails.length), extract(mails, form));
  const batches = [['a'], ['b'], ['c', 'd'], ['e', 'f']];
  expect(await importNames(batches, { extractor })).toMatchObject({ read: 6, setAside: 0 });
  expect(sizes).toEqual([1, 1, 2, 1, 0, 1]);
  expect(await archive.find('list:dev')).toHaveLength(6);
});
