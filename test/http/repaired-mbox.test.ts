import { join } from 'node:path';
import { addRepository } from '../../src/archive/repositories/repositories.ts';
import { syncRepository } from '../../src/archive/repositories/sync.ts';
import { BEFORE, port, source, withLines } from '../support/landing.ts';
import { mail, patchBody } from '../support/mail.ts';
import { createRepository } from '../support/repository.ts';
import { useServedArchive } from '../support/served-archive.ts';

const site = useServedArchive();

test('a series without a base links to its repaired mbox, whose refusal is a page', async () => {
  const repo = createRepository(join(site.folder, 'repo'));
  repo.commit('Start', port(source()), BEFORE);
  repo.commit('Draft', port(withLines('tx', 3)));
  const body = patchBody(repo.git(['show', '--format=']).replaceAll('\t', '    '));
  repo.git(['reset', '--quiet', '--hard', 'HEAD^']);
  await site.add([mail({ id: 'p@example.org', subject: '[PATCH] port: count', body })]);
  const path = '/dev/p@example.org/repaired.mbox';
  const page = async () => (await site.call('/dev/p@example.org/series/')).text();
  expect(await page()).not.toContain(path);
  const refusal = await site.call(path);
  expect([refusal.status, refusal.headers.get('content-type')]).toEqual([
    422,
    expect.stringContaining('text/html'),
  ]);

  const { id } = await addRepository(site.store, { list: 'dev', path: repo.folder, ref: 'HEAD' });
  await syncRepository(site.store, id);
  expect(await page()).toContain(`href="${path}"`);
  repo.git(['am'], { input: await (await site.call(path)).text() });
  expect(repo.git(['log', '-1', '--format=%B'])).toContain('reconstructed from a damaged mail');
});
