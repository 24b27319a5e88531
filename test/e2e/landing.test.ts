import { asPageText } from '../support/damage.ts';
import { BEFORE, source } from '../support/landing.ts';
import { mail, patchBody } from '../support/mail.ts';
import { eventually } from '../support/processes.ts';
import { createRepository } from '../support/repository.ts';
import { useScene } from '../support/scene.ts';

const scene = useScene();

test('the daemon sees a commit, and the CLI, the API, the page and a webhook all tell of it', async () => {
  const repo = createRepository(scene.path('repo'));
  repo.commit('Start', { 'src/port.c': source() }, BEFORE);
  const edited = source().replaceAll('log_', 'trace_');
  repo.commit('Draft', { 'src/port.c': edited });
  const body = patchBody(asPageText(repo.git(['show', '--format='])));
  repo.git(['reset', '--quiet', '--hard', 'HEAD^']);
  await scene.run([
    'import',
    '--list',
    'dev',
    scene.file('p.eml', mail({ id: 'p@example.org', subject: '[PATCH] Trace', body })),
  ]);
  expect((await scene.run(['repair', 'p@example.org'])).stderr).toContain('no repository is linked to dev');

  await scene.json(['repo', 'add', '--list', 'dev', '--publish', repo.folder]);
  expect(await scene.json(['repo', 'sync'])).toMatchObject({ commits: 1, matched: 0 });
  const receiver = await scene.receiver();
  await scene.json(['webhook', 'add', receiver.url, '--allow-private', '--events', 'patch.landed']);
  const daemon = await scene.daemon({ PATCHTRAIL_SYNC_SECONDS: '1', REDIS_URL: (await scene.redis()).url });
  const get = async (path) => (await daemon.get(path)).text();

  const { stdout: repaired } = await scene.run(['repair', 'p@example.org']);
  repo.git(['apply', '--check'], { input: repaired });
  expect(await get('/api/v1/messages/p@example.org/repair/diff')).toBe(repaired);
  expect(await get('/dev/p@example.org/')).toContain('href="/dev/p@example.org/repair/"');
  expect(await get('/dev/p@example.org/repair/')).toContain('This is a reconstruction');
  expect((await daemon.get('/api/v1/messages/p@example.org/repair?directory=lib')).status).toBe(422);
  const { stdout: mbox, stderr } = await scene.run(['repair', 'p@example.org', '--series']);
  expect(stderr).toContain('<p@example.org> is a reconstruction');
  expect(await get('/dev/p@example.org/series/')).toContain(
    '/api/v1/series/p@example.org/repair/mbox | git am',
  );
  expect(await get('/api/v1/series/p@example.org/repair/mbox')).toBe(mbox);
  expect(JSON.parse(await get('/api/v1/series/p@example.org/repair'))).toMatchObject({
    baseSource: 'date',
    mbox,
  });
  expect(mbox).toContain('[patchtrail: reconstructed from a damaged mail]');

  const commit = repo.commit('Trace', { 'src/port.c': edited.replace('trace_5', 'debug_5') });
  await eventually(() =>
    expect(receiver.calls).toMatchObject([{ event: { data: { messageId: 'p@example.org', commit } } }]),
  );
  await eventually(async () =>
    expect(await get('/dev/p@example.org/')).toMatch(
      /What the maintainer changed.*only in the mail.*debug_5/s,
    ),
  );
  expect((await scene.run(['show', commit.slice(0, 8)])).stdout).toMatch(/Patch: +<p@example.org>/);
  expect(JSON.parse(await get(`/api/v1/commits/${commit}`))).toEqual(await scene.json(['show', commit]));
  expect((await daemon.get('/api/v1/commits/0123456')).status).toBe(404);
  expect(await daemon.stop()).toBe(0);
});
