import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { restoreArchive } from '../../src/archive/admin/backup.ts';
import { reindex } from '../../src/archive/admin/reindex.ts';
import { removeMail } from '../../src/archive/admin/remove.ts';
import { hasOutdated, upgradeSomeMails } from '../../src/archive/index/catch-up.ts';
import { extract } from '../../src/archive/parse/extract.ts';
import { adoptIds } from '../../src/patchwork/model/adopt-ids.ts';
import { openStore } from '../../src/store/open.ts';
import { openArchive, useArchive } from '../support/archive.ts';
import { series } from '../support/mail.ts';
import { servePatchworkApi } from '../support/patchwork.ts';

const archive = useArchive();
const [COVER, FIRST, SECOND] = series('port');

async function readPublic(store) {
  const { call } = await servePatchworkApi(store);
  const answers = [];
  for (const path of ['patches', 'covers', 'series'])
    answers.push((await call('GET', path, undefined, {})).json());
  return answers;
}

test('ids and project fields outlast a late cover, a reindex and a restore', async () => {
  await archive.add([SECOND]);
  const { call, get, patch } = await servePatchworkApi(archive.store);
  const early = await patch('port-2');
  await call('PATCH', early.url, { archived: true, commit_ref: 'abc' });
  await archive.add([FIRST]);
  await archive.add([COVER]);
  expect(await get('series/')).toMatchObject([{ id: early.series[0].id, patches: [{}, { id: early.id }] }]);

  const before = await readPublic(archive.store);
  await reindex(archive.store, extract);
  const restored = await openArchive();
  try {
    await restoreArchive(archive.store, restored.store, extract);
    expect(await readPublic(restored.store)).toEqual(before);
  } finally {
    await restored.close();
  }
});

test('the id of a removed mail is not given again, and its series keeps its own', async () => {
  await archive.add([COVER, FIRST, SECOND]);
  const { call, get, patch } = await servePatchworkApi(archive.store);
  const removed = await patch('port-2');
  await removeMail(archive.store, ['port-0@example.org', 'port-2@example.org']);
  await archive.add(series('next', { count: 1 }));
  expect((await call('GET', removed.url)).statusCode).toBe(404);
  expect((await patch('next-1')).id).toBeGreaterThan(removed.id);
  expect(await get(removed.series[0].url)).toMatchObject({ received_total: 1, cover_letter: null });
});

test('an adopted id replaces ours, which still leads to the same thing; a taken one is reported', async () => {
  await archive.add([COVER, FIRST, SECOND]);
  const { get, patch } = await servePatchworkApi(archive.store);
  const own = await patch('port-1');
  const adopt = (...claims) =>
    archive.store.write((db) =>
      adoptIds(
        db,
        claims.map(([kind, key, id, list = 'dev']) => ({ kind, key, id, list })),
      ),
    );
  await adopt(
    ['patch', 'port-1@example.org', 1],
    ['series', 'port-2@example.org', 4],
    ['project', 'dev', 2, ''],
    ['person', 'ada@example.org', 3, ''],
  );
  await reindex(archive.store, extract);
  expect(await get(own.url)).toMatchObject({
    id: 1,
    series: [{ id: 4 }],
    project: { id: 2 },
    submitter: { id: 3 },
  });
  expect(await get(`patches/?series=${own.series[0].id}&project=2&submitter=3`)).toHaveLength(2);
  expect(await get('series/')).toMatchObject([{ id: 4 }]);
  expect(
    await adopt(
      ['patch', 'port-1@example.org', 1],
      ['series', 'port-1@example.org', 4],
      ['patch', 'port-2@example.org', 1],
    ),
  ).toMatchObject([
    { outcome: 'unchanged' },
    { outcome: 'unchanged' },
    { outcome: 'taken', holder: { key: 'port-1@example.org' } },
  ]);
});

test('an archive of format 1 has ids at once, and keeps them while its mail is read again', async () => {
  const file = join(archive.folder, 'old.sqlite');
  writeFileSync(file, gunzipSync(readFileSync('test/fixtures/formats/1.sqlite.gz')));
  const store = await openStore({ file });
  const identities = async () =>
    (await readPublic(store)).map((items) =>
      items.map(({ id, name, submitter }) => [id, name, submitter.id]),
    );
  try {
    const before = await identities();
    expect(before.map(({ length }) => length)).not.toContain(0);
    while (await hasOutdated(store.read)) await upgradeSomeMails(store, extract);
    expect(await identities()).toEqual(before);
  } finally {
    await store.close();
  }
});
