import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { addRepository, removeRepository } from '../../src/archive/repositories/repositories.ts';
import { useProject } from '../support/landing.ts';
import { diff, mail, patchBody } from '../support/mail.ts';
import { createRepository } from '../support/repository.ts';

const project = useProject();
const creating = (path) =>
  `diff --git a/${path} b/${path}\nnew file mode 100644\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+int first;\n`;
const patch = (id, change, fields = {}) =>
  mail({ id: `${id}@example.org`, subject: `[PATCH] ${id}`, body: patchBody(change), ...fields });
async function foreign() {
  const rows = await project.store.read
    .selectFrom('foreign_patches')
    .innerJoin('messages', 'messages.id', 'message')
    .select('message_id')
    .execute();
  return rows.map(({ message_id }) => message_id.split('@')[0]).sort();
}

test.each(['mail', 'repository'])(
  'only patches that need no known file are foreign, with the %s first',
  async (first) => {
    project.repo.commit('Drop link', {
      'lib/link.c': null,
      Makefile: 'all:\n',
      'src/hw/Makefile': 'port:\n',
    });
    const mails = [
      patch('kernel', diff('mm/slab.c') + creating('mm/pool.c')),
      patch('kernel-later', diff('mm/pool.c') + diff('drivers/net/Makefile')),
      patch('mixed', diff('mm/slab.c') + diff('src/port.c')),
      patch('deleted', diff('lib/link.c')),
      patch('deeper', diff('fabric/src/port.c')),
      patch('shallower', diff('port.c')),
      patch('builds-on-unseen', diff('src/hw/phy.c')),
      patch('adds', creating('src/lane.c')),
      patch('builds-on', diff('src/lane.c') + creating('src/hop.c')),
      patch('builds-further', diff('src/hop.c')),
    ];
    if (first === 'mail') await project.add(mails);
    await project.sync();
    if (first !== 'mail') for (const each of mails.toReversed()) await project.add([each]);
    expect(await foreign()).toEqual(['kernel', 'kernel-later']);
  },
);

test('a patch is foreign only while every list has repositories that were read and lack its files', async () => {
  const [kernel, both] = [patch('kernel', diff('mm/slab.c')), patch('both', diff('mm/page.c'))];
  await project.add([kernel, both]);
  await project.sync();
  await project.add([both], 'unlinked');
  expect(await foreign()).toEqual(['kernel']);

  const other = createRepository(join(project.folder, 'other'));
  other.commit('Start', { README: 'Hello.\n' });
  const { id } = await addRepository(project.store, { list: 'dev', path: other.folder, ref: 'HEAD' });
  expect(await foreign()).toEqual([]);
  await project.sync(other.folder);
  expect(await foreign()).toEqual(['kernel']);
  other.commit('Add slab', { 'mm/slab.c': 'int slab;\n' });
  await project.sync(other.folder);
  expect(await foreign()).toEqual([]);
  await removeRepository(project.store, id);
  expect(await foreign()).toEqual(['kernel']);
  await removeRepository(project.store, 1);
  expect(await foreign()).toEqual([]);
});

test('the files of a commit whose blob is missing are known', async () => {
  const commit = project.repo.commit('Add lane', { 'src/lane.c': 'int lane;\n' });
  const blob = project.repo.git(['rev-parse', `${commit}:src/lane.c`]).trim();
  rmSync(join(project.repo.folder, '.git/objects', blob.slice(0, 2), blob.slice(2)));
  rmSync(join(project.repo.folder, 'src/lane.c'));
  await project.add([patch('lane', diff('src/lane.c')), patch('kernel', diff('mm/slab.c'))]);
  expect(await project.sync()).toMatchObject({ skipped: 1 });
  expect(await foreign()).toEqual(['kernel']);
});

test('a shallow clone judges only patches from well after its end', async () => {
  project.repo.commit('Drop link', { 'lib/link.c': null });
  const folder = join(project.folder, 'clone');
  project.repo.git(['clone', '--quiet', '--depth=1', `file://${project.repo.folder}`, folder]);
  const later = { date: '1 Mar 2022 10:00 +0000' };
  await project.add([
    patch('old', diff('lib/link.c')),
    patch('own', diff('src/port.c'), later),
    patch('kernel', diff('mm/slab.c'), later),
  ]);
  await project.sync(folder);
  expect(await foreign()).toEqual(['kernel']);
});
