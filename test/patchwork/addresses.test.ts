import { adoptBundle } from '../../src/patchwork/migrate/adopt-bundle.ts';
import { diff, mail, patchBody, series } from '../support/mail.ts';
import { messageIdsIn, openServedArchive, useServedArchive } from '../support/served-archive.ts';

const site = useServedArchive();
const text = async (path) => (await site.call(path)).text();
const leadsTo = async (path) => (await site.call(path)).headers.get('location')?.replace(site.url, '');
const review = mail({
  id: 'review@example.org',
  from: 'Bo Reviewer <bo@example.org>',
  subject: 'Re: [PATCH 2/3] port',
  parents: ['port-0@example.org', 'port-2@example.org'],
  body: 'Reviewed-by: Bo Reviewer <bo@example.org>\n',
});
const addBundle = (name) =>
  adoptBundle(site.store, {
    id: 7,
    list: 'dev',
    owner: 'max',
    name,
    public: true,
    patches: ['port-1@example.org'],
  });

async function addSeries() {
  await site.add([
    ...series('port', { count: 3, tags: 'PATCH net-next', headers: { Cc: 'bo@example.org' } }),
    review,
  ]);
  const patch = await site.patch('port-2@example.org');
  const [[cover], [comment]] = [await site.json('/api/covers/'), await site.json(patch.comments)];
  return { patch, cover, comment, seriesId: patch.series[0].id };
}

test("Patchwork's pages lead to ours", async () => {
  const { patch, cover, comment, seriesId } = await addSeries();
  await addBundle('next');
  const page = '/dev/port-2@example.org/';
  for (const [path, target] of [
    [patch.web_url, page],
    [`/patch/${patch.id}/`, page],
    [`/patch/${patch.id}`, page],
    [cover.web_url, '/dev/port-0@example.org/'],
    [`/cover/${cover.id}/`, '/dev/port-0@example.org/'],
    [comment.web_url, '/dev/review@example.org/'],
    [`/project/dev/list/?series=${seriesId}&state=*`, '/dev/port-0@example.org/series/'],
    ['/project/dev/', '/dev/'],
    ['/project/dev/list/?series=&submitter=', '/dev/'],
    ['/project/dev/bundles/', '/dev/_/bundles'],
    ['/bundle/max/next/', '/dev/_/bundles/7'],
  ])
    expect([path, await leadsTo(path)]).toEqual([path, target]);
  await addBundle('repair');
  expect(await leadsTo('/bundle/max/repair/')).toBe('/dev/_/bundles/7');
  for (const path of [
    '/patch/5/',
    '/patch/x/mbox/',
    '/series/5/mbox/',
    '/project/none/list/',
    '/project/dev/patch/%00/',
  ])
    expect([path, (await site.call(path)).status]).toEqual([path, 404]);
});

test("the filters of Patchwork's list become a search", async () => {
  const { patch } = await addSeries();
  const found = async (filters) =>
    site.find(new URL(await leadsTo(`/project/dev/list/?${filters}`), site.url).searchParams.get('q'));
  expect(await found(`submitter=${patch.submitter.id}&state=1&q=part+"2`)).toEqual(['port-2@example.org']);
  expect(await found('state=*&archive=both')).toHaveLength(3);
  expect(await found('state=3')).toEqual([]);
  expect(await found('delegate=max')).toEqual([]);
});

test('an mbox has the id, the tags of the subject, the recipients and the reviews', async () => {
  const { patch, cover, seriesId } = await addSeries();
  const response = await site.call(patch.mbox);
  expect(response.headers.get('content-disposition')).toMatch(
    /^attachment; filename=net-next-v1-2-3-port-[\w-]+\.patch$/,
  );
  const mbox = await response.text();
  expect(mbox).toMatch(/^From patchwork Sun Mar {2}1 10:00:02 2020\n/);
  for (const line of [
    `X-Patchwork-Id: ${patch.id}`,
    'Cc: bo@example.org',
    'Reviewed-by: Bo Reviewer <bo@example.org>',
  ])
    expect(mbox.split('\n')).toContain(line);
  expect(mbox).toContain('\nSubject: [PATCH net-next v1 2/3] port: rework part 2');
  expect(await text(`/patch/${patch.id}/mbox`)).toBe(mbox);
  expect(await text(`/patch/${patch.id}/raw`)).toBe(diff('src/port-2.c'));
  expect(await text(cover.mbox)).toContain(`\nX-Patchwork-Id: ${cover.id}\n`);

  const parts = [1, 2, 3].map((at) => `port-${at}@example.org`);
  for (const named of ['*', seriesId])
    expect(messageIdsIn(await text(`${patch.mbox}?series=${named}`))).toEqual(parts.slice(0, 2));
  expect((await site.call(`${patch.mbox}?series=5`)).status).toBe(404);
  expect(messageIdsIn(await text(patch.series[0].mbox))).toEqual(parts);
});

test('a Message-ID may hold slashes and the word mbox, and notes and the base commit stay', async () => {
  const [id, base] = ['mbox/fix-1@example.org', `base-commit: ${'a'.repeat(40)}`];
  await site.add([
    mail({ id, subject: '[PATCH] fix', body: patchBody(`v2: shorter\n\n${diff()}\n${base}\n`) }),
  ]);
  const patch = await site.patch(id);
  expect(await text(patch.mbox.replaceAll('mbox', 'raw'))).toBe(diff());
  expect(await text(`/project/dev/patch/${id}/mbox/`)).toMatch(new RegExp(`\n---\nv2: shorter\n+${base}\n`));
});

test.each(['project', 'patch', 'series', 'bundle', 'cover', 'comment'])(
  'a list named %s keeps its pages',
  async (list) => {
    const { patch } = await addSeries();
    await site.add([mail({ id: '12', subject: '[PATCH] own mail', body: patchBody() })], list);
    await addBundle('next');
    for (const path of ['', '_/help', '_/bundles', '_/bundles/7', '_/people/ada@example.org', 'new.atom'])
      expect([path, (await site.call(`/${list}/${path}`)).status]).toEqual([path, 200]);
    for (const view of ['', 'T/', 't/', 'series/', 'raw', 'series.mbox'])
      expect(await text(`/${list}/12/${view}`)).toContain('own mail');
    expect(await leadsTo(`/${list}/12`)).toBe(`/${list}/12/`);
    expect(await leadsTo(`/patch/${patch.id}/`)).toBe('/dev/port-2@example.org/');
    expect(await leadsTo('/project/dev/')).toBe('/dev/');
  },
);

test('a private archive asks for a token at each address', async () => {
  const closed = await openServedArchive({ PATCHTRAIL_PRIVATE: 'true' });
  try {
    await closed.add(series('port'));
    const token = await closed.token('max');
    const patch = await closed.patch('port-1@example.org', 'dev', token);
    await closed.call('/api/bundles/', { token, body: { name: 'next', patches: [patch.id], public: true } });
    const paths = [patch.web_url, patch.mbox, patch.series[0].mbox, `/patch/${patch.id}/`, '/api/events/'];
    for (const path of [
      ...paths,
      '/bundle/max/next/mbox/',
      '/dev/_/bundles',
      '/api/bundles/',
      '/api/v1/bundles',
    ]) {
      expect([path, (await closed.call(path)).status]).toEqual([path, 401]);
      expect((await closed.call(path, { token })).status).toBeLessThan(400);
    }
  } finally {
    await closed.close();
  }
});
